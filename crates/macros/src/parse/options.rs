//! The options of the attributes and derives.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Ident, Token};

#[derive(Clone)]
pub struct Options {
    root: TokenStream,
    /// Whether this is isokern's own library, which alone may give a GPU other code than the CPU runs.
    pub library: bool,
    /// For isokern's own library: the methods stand in for those of a type of the standard library.
    pub extension: bool,
}

impl Options {
    /// The options in a derive's `#[isokern(..)]`.
    pub fn of(attributes: &[Attribute]) -> syn::Result<Self> {
        let own = attributes.iter().find(|attribute| attribute.path().is_ident("isokern"));
        own.map_or_else(|| syn::parse2(TokenStream::new()), Attribute::parse_args)
    }

    /// The module with everything that generated code uses.
    pub fn private(&self) -> TokenStream {
        let root = &self.root;
        quote!(#root::__private)
    }

    /// The same, as if the user had written it at `span`: errors and panics then point there.
    pub fn private_at(&self, span: Span) -> TokenStream {
        let respan = |mut token: proc_macro2::TokenTree| {
            if token.to_string() != "$crate" {
                token.set_span(span);
            }
            token
        };
        self.private().into_iter().map(respan).collect()
    }
}

impl Parse for Options {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let library = std::env::var_os("CARGO_PKG_NAME").is_some_and(|package| package == "isokern-core");
        let mut options = Self { root: quote!(::isokern), library, extension: false };
        while !input.is_empty() {
            let key = input.call(Ident::parse_any)?;
            if key == "crate" {
                input.parse::<Token![=]>()?;
                options.root = input.call(syn::Path::parse_mod_style)?.into_token_stream();
            } else if key == "extension" && library {
                options.extension = true;
            } else {
                return Err(syn::Error::new(key.span(), "the only option is `crate = path`"));
            }
            input.parse::<Option<Token![,]>>()?;
        }
        Ok(options)
    }
}
