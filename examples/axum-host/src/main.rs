use axum::Router;
use axum::http::{HeaderValue, header};
use axum_host::App;
use leptos::nonce::use_nonce;
use leptos::prelude::*;
use leptos_axum::{LeptosRoutes, ResponseOptions, file_and_error_handler, generate_route_list};

const SETTINGS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../Leptos.toml");

fn shell(options: LeptosOptions) -> impl IntoView {
    let nonce = use_nonce().map(|nonce| format!(" 'nonce-{nonce}'")).unwrap_or_default();
    let policy = format!(
        "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'{nonce}; img-src 'self' blob:; media-src blob:"
    );
    if let (Some(response), Ok(policy)) = (use_context::<ResponseOptions>(), HeaderValue::from_str(&policy)) {
        response.insert_header(header::CONTENT_SECURITY_POLICY, policy);
    }
    view! {
        <!DOCTYPE html>
        <html lang="en">
            <head>
                <meta charset="utf-8" />
                <meta name="viewport" content="width=device-width, initial-scale=1" />
                <title>"Reports"</title>
                <HydrationScripts options />
            </head>
            <body><App /></body>
        </html>
    }
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let options = get_configuration(Some(SETTINGS))?.leptos_options;
    let listener = tokio::net::TcpListener::bind(options.site_addr).await?;
    let page = {
        let options = options.clone();
        move || shell(options.clone())
    };
    let router = Router::new()
        .leptos_routes(&options, generate_route_list(App), page)
        .fallback(file_and_error_handler(|_| "Not found"))
        .with_state(options);
    Ok(axum::serve(listener, router).await?)
}
