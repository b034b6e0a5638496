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
    /// For an extension of a type parameter: that is always a primitive number.
    pub numbers: bool,
    /// For a kernel that is a function: its `BLOCK`, and whether it has `FAST_MATHS`.
    pub block: Option<syn::Expr>,
    pub fast_maths: bool,
}

impl Options {
    /// The options in a derive's `#[isokern(..)]`.
    pub fn of(attributes: &[Attribute]) -> syn::Result<Self> {
        let own = attributes.iter().find(|attribute| attribute.path().is_ident("isokern"));
        own.map_or_else(|| syn::parse2(TokenStream::new()), Attribute::parse_args)
    }

    /// Those for a crate with this path.
    pub fn with_root(root: TokenStream) -> syn::Result<Self> {
        Ok(Self { root, ..syn::parse2(TokenStream::new())? })
    }

    pub fn root(&self) -> &TokenStream {
        &self.root
    }

    /// Fails if they have any that only a `#[kernel] fn` takes.
    pub fn check_plain(&self) -> syn::Result<()> {
        let advice =
            "only a `#[kernel] fn` takes this option; an `impl` has the constants `BLOCK` and `FAST_MATHS`";
        match self.block.is_some() || self.fast_maths {
            true => Err(syn::Error::new(Span::call_site(), advice)),
            false => Ok(()),
        }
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
        let mut options = Self {
            root: quote!(::isokern),
            library,
            extension: false,
            numbers: false,
            block: None,
            fast_maths: false,
        };
        while !input.is_empty() {
            let key = input.call(Ident::parse_any)?;
            if key == "crate" {
                input.parse::<Token![=]>()?;
                options.root = input.call(syn::Path::parse_mod_style)?.into_token_stream();
            } else if key == "extension" && library {
                options.extension = true;
            } else if key == "block" {
                input.parse::<Token![=]>()?;
                options.block = Some(input.parse()?);
            } else if key == "fast_maths" {
                options.fast_maths = true;
            } else if key == "numbers" && library {
                options.numbers = true;
            } else {
                return Err(syn::Error::new(
                    key.span(),
                    "the options are `crate = path`, and `block = ..` and `fast_maths` on a `#[kernel] fn`",
                ));
            }
            input.parse::<Option<Token![,]>>()?;
        }
        Ok(options)
    }
}
