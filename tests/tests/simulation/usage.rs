//! Reads from the server's log how much it has in use.

use std::{
    fmt::Debug,
    mem,
    sync::{Arc, Mutex},
};

use tracing::{Event, Metadata, Subscriber, field::Field, subscriber::DefaultGuard};
use tracing_subscriber::{
    Layer,
    layer::{Context, SubscriberExt},
};

/// The fields of the latest `in use` line.
#[derive(Clone, Default)]
pub(crate) struct Usage(Arc<Mutex<Vec<String>>>);

impl Usage {
    /// Follows this thread's log until the guard is dropped.
    pub(crate) fn listen(&self) -> DefaultGuard {
        tracing::subscriber::set_default(tracing_subscriber::registry().with(self.clone()))
    }

    pub(crate) fn take(&self) -> String {
        mem::take(&mut *self.0.lock().unwrap()).join(" ")
    }
}

impl<S: Subscriber> Layer<S> for Usage {
    fn enabled(&self, metadata: &Metadata<'_>, _: Context<'_, S>) -> bool {
        metadata.fields().field("entries").is_some()
    }

    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        let mut fields = vec![];
        event.record(&mut |field: &Field, value: &dyn Debug| {
            fields.push(format!("{field}={value:?}"))
        });
        *self.0.lock().unwrap() = fields;
    }
}
