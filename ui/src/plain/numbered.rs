//! A live list that is chosen from by number. A number always means the same item, so a number that
//! was read a moment ago cannot choose another.

pub(super) trait Selectable {
    /// Whether `other` is the same choice, even if its details have changed.
    fn is_same(&self, other: &Self) -> bool;

    /// What the item is called once it has gone.
    fn name(&self) -> String;

    /// What follows the item's number.
    fn description(&self) -> String;
}

pub(super) struct Numbered<T> {
    items: Vec<(u64, T)>,
    last_number: u64,
}

impl<T: Selectable> Numbered<T> {
    /// An empty list whose numbers come after `last_number`.
    pub(super) const fn after(last_number: u64) -> Self {
        Self { items: Vec::new(), last_number }
    }

    /// Replaces the items, and returns the lines that say what has changed.
    pub(super) fn update(&mut self, items: Vec<T>) -> Vec<String> {
        let before = std::mem::take(&mut self.items);
        let mut lines = Vec::new();
        for (number, old) in &before {
            if !items.iter().any(|item| item.is_same(old)) {
                lines.push(format!("  Gone: {number}, {}", old.name()));
            }
        }
        for item in items {
            let known = before.iter().find(|(_, old)| item.is_same(old));
            if known.is_none() {
                self.last_number += 1;
            }
            let number = known.map_or(self.last_number, |&(number, _)| number);
            if known.is_none_or(|(_, old)| old.description() != item.description()) {
                lines.push(line(number, &item));
            }
            self.items.push((number, item));
        }
        lines
    }

    /// Each item, with its line.
    pub(super) fn lines(&self) -> impl Iterator<Item = (&T, String)> {
        self.items.iter().map(|(number, item)| (item, line(*number, item)))
    }

    pub(super) fn get(&self, number: u64) -> Option<&T> {
        self.items.iter().find(|(own, _)| *own == number).map(|(_, item)| item)
    }
}

fn line(number: u64, item: &impl Selectable) -> String {
    format!("  {number}. {}", item.description())
}
