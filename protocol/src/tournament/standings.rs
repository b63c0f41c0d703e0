//! Reads standings back from the lines that [`Placing`] writes.

use super::{MAX_ENTRANTS, Placing};
use crate::text::Name;

/// Far more than a day of play can bring, and far from overflowing.
const MAX_POINTS: u32 = 1_000_000;

/// Reads lines like `1. Flor: 7 points`, as a person may have edited them. The points decide the
/// places, so a line's own place is optional, and is ignored.
pub fn parse_standings(text: &str) -> Result<Vec<Placing>, String> {
    let mut standings: Vec<Placing> = Vec::new();
    let lines = text.lines().flat_map(|line| line.split('\r')).map(str::trim);
    for (line, number) in
        lines.zip(1..).filter(|(line, _)| !line.is_empty() && !line.starts_with('#'))
    {
        let problem = match parse_line(line) {
            Err(problem) => problem,
            Ok(_) if standings.len() == MAX_ENTRANTS => {
                format!("a tournament has {MAX_ENTRANTS} entrants at most")
            }
            Ok((name, _)) if standings.iter().any(|row| row.name.folded() == name.folded()) => {
                "that name is on an earlier line too".into()
            }
            Ok((name, points)) => {
                standings.push(Placing { rank: 0, name, points });
                continue;
            }
        };
        return Err(format!("line {number}: {problem}"));
    }
    Ok(standings)
}

fn parse_line(line: &str) -> Result<(Name, u32), String> {
    const EXPECTED: &str = "expected a line like `1. Flor: 7 points`";
    let (entrant, score) = line.rsplit_once(':').ok_or(EXPECTED)?;
    let score = score.to_lowercase();
    let count = score.strip_suffix("points").or(score.strip_suffix("point")).unwrap_or(&score);
    let points =
        count.trim().parse().ok().filter(|&points| points <= MAX_POINTS).ok_or(EXPECTED)?;
    let name = match entrant.split_once('.') {
        Some((place, name)) if place.parse::<u32>().is_ok() => name,
        _ => entrant,
    };
    let name = name.trim().parse::<Name>().map_err(|error| error.to_string())?;
    Ok((name, points))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rows(text: &str) -> Result<Vec<(String, u32)>, String> {
        Ok(parse_standings(text)?
            .into_iter()
            .map(|row| (row.name.to_string(), row.points))
            .collect())
    }

    #[test]
    fn standings_are_read_as_written_and_as_people_edit_them() {
        let expected = Ok(vec![("2. A: 1".into(), 7), ("Bo".into(), 1)]);
        for text in [
            "1. 2. A: 1: 7 points\n2. Bo: 1 point\n",
            "\r\n# Class 3b\r\n 1.2. A: 1 :\u{A0}7 Points \r\n\r\nBo:1",
            "9. 2. A: 1: 7\r9.\tBo: 1 points\r",
        ] {
            assert_eq!(rows(text), expected, "{text:?}");
        }
    }

    #[test]
    fn a_line_that_cannot_be_read_is_named() {
        for (line, problem) in [
            ("2. Bo 4 points", "expected a line like"),
            ("2. Bo: -4 points", "expected a line like"),
            ("2. Bo: 4000000000 points", "expected a line like"),
            ("2. : 4 points", "a name needs"),
            ("2. ANA: 4 points", "that name is on an earlier line"),
        ] {
            let error = rows(&format!("1. Ana: 7 points\n{line}\n")).unwrap_err();
            assert!(error.starts_with(&format!("line 2: {problem}")), "{error}");
        }
    }
}
