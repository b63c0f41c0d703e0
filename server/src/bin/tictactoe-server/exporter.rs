//! Serves the metrics to Prometheus.

use std::{net::SocketAddr, time::Duration};

use metrics::{describe_gauge, gauge};
use metrics_exporter_prometheus::{BuildError, PrometheusBuilder};
use tictactoe_server::{Server, describe_metrics};
use tokio::time::sleep;

/// In seconds, from a fast disk to the time after which play goes on without the save.
const SAVE_BUCKETS: [f64; 8] = [0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 5.0];
const SAVING: &str = "tictactoe_saving_works";
/// A stuck write reports nothing, so the store has to be asked.
const CHECK_INTERVAL: Duration = Duration::from_millis(250);

pub(crate) fn start(address: SocketAddr, server: &Server) -> Result<(), BuildError> {
    PrometheusBuilder::new().with_http_listener(address).set_buckets(&SAVE_BUCKETS)?.install()?;
    describe_metrics();
    describe_gauge!(
        SAVING,
        "1 while results are being saved, and 0 while saving fails or is stuck."
    );
    let is_saving = server.saving_check();
    tokio::spawn(async move {
        loop {
            gauge!(SAVING).set(u8::from(is_saving()));
            sleep(CHECK_INTERVAL).await;
        }
    });
    Ok(())
}
