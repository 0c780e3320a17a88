//! Opening a file with keys: the user's, and those that the host provides.

use std::sync::Arc;

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use leptos::prelude::*;
use parquet_inspector::model::{Encryption, InspectError, Key, KeyState, Summary, WantedKey};

use super::{FileSource, Inspector};
use crate::client::Ending;

/// Gives the keys of encrypted files. It is asked once for each key that a file wants and has not been given.
///
/// ```
/// use leptos_parquet_inspector::KeyProvider;
/// use leptos_parquet_inspector::model::{Key, WantedKey};
///
/// # async fn unwrap_at_key_service(_: &[u8]) -> Option<Vec<u8>> { None }
/// let provider = KeyProvider::new(|wanted: WantedKey| async move {
///     unwrap_at_key_service(&wanted.metadata).await.map(Key::Bytes)
/// });
/// ```
#[derive(Clone)]
pub struct KeyProvider(Arc<dyn Fn(WantedKey) -> LocalBoxFuture<'static, Option<Key>> + Send + Sync>);

impl KeyProvider {
    /// Where `provide` gives `None`, the user is asked. The metadata comes from the file, and is not authenticated.
    pub fn new<Provided>(provide: impl Fn(WantedKey) -> Provided + Send + Sync + 'static) -> Self
    where
        Provided: Future<Output = Option<Key>> + 'static,
    {
        Self(Arc::new(move |wanted| provide(wanted).boxed_local()))
    }
}

fn encryption_in<'a>(opened: Result<&'a Summary, &'a InspectError>) -> Option<&'a Encryption> {
    match opened {
        Ok(summary) => summary.encryption.as_ref(),
        Err(InspectError::NeedsKeys(encryption)) => Some(encryption),
        Err(_) => None,
    }
}

impl Inspector {
    /// The keys that the file wants, and how those given have fared. [`FileSource::with_keys`] gives them.
    pub fn encryption(self) -> Signal<Option<Encryption>> {
        Signal::derive(move || encryption_in(self.opening.result()?.as_deref()).cloned())
    }

    /// Has the host asked for keys before the user is, from the next file on.
    pub fn provide_keys(self, provider: KeyProvider) {
        self.key_provider.set_value(Some(provider));
    }

    /// Opens it again for as long as the host has more keys. The footer's key may bring others to light.
    pub(super) async fn open_with_provided_keys(self, mut source: FileSource) -> Ending<Summary> {
        let mut asked: Vec<WantedKey> = Vec::new();
        loop {
            self.source.set(Some(source.clone()));
            let opened = source.open_in(*self.opening, self.first_budget()).await?;
            let (Some(provider), Some(encryption)) = (self.key_provider.get_value(), encryption_in(opened.as_ref()))
            else {
                return Some(opened);
            };
            let mut keys = source.keys().clone();
            for wanted in encryption.keys().filter(|wanted| wanted.state == KeyState::Missing) {
                if !asked.contains(wanted) {
                    asked.push(wanted.clone());
                    provider.0(wanted.clone()).await.into_iter().for_each(|key| keys.set(wanted, key));
                }
            }
            if keys == *source.keys() {
                return Some(opened);
            }
            source = source.with_keys(keys);
        }
    }
}
