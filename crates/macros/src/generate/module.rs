//! The items inside a marked module or function, which are marked with it.

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Block, Item, ItemImpl, ItemMod, parse_quote};

use super::operator;
use crate::parse::options::Options;

/// Traits that kernels have no use for, and whose `impl`s a marked module leaves to the host.
const HOST_TRAITS: [&str; 8] = ["Debug", "Display", "Error", "Hash", "FromStr", "Drop", "Send", "Sync"];

pub fn expand(options: &Options, mut module: ItemMod) -> syn::Result<TokenStream> {
    let Some((_, items)) = &mut module.content else {
        let advice = "`#[device]` cannot see a module in another file; mark a module inside that file";
        return Err(syn::Error::new_spanned(module, advice));
    };
    items.iter_mut().for_each(|item| mark(options, item));
    Ok(module.into_token_stream())
}

/// A function's body with its nested functions marked.
pub fn with_marked_items(options: &Options, body: &Block) -> Block {
    struct Marker<'a>(&'a Options);

    impl VisitMut for Marker<'_> {
        fn visit_item_mut(&mut self, item: &mut Item) {
            if matches!(item, Item::Fn(function) if function.sig.constness.is_none()) {
                mark(self.0, item);
            }
        }
    }

    let mut body = body.clone();
    visit_mut::visit_block_mut(&mut Marker(options), &mut body);
    body
}

fn mark(options: &Options, item: &mut Item) {
    let attrs = match item {
        Item::Fn(it) => &mut it.attrs,
        Item::Impl(it) if !is_for_host(it) => &mut it.attrs,
        Item::Trait(it) => &mut it.attrs,
        Item::Struct(it) => &mut it.attrs,
        Item::Enum(it) => &mut it.attrs,
        Item::Mod(it) if it.content.is_some() => &mut it.attrs,
        _ => return,
    };
    let has_own_mark = attrs.iter().any(is_mark);
    let is_left_out = attrs.extract_if(.., |it| it.path().is_ident("host")).count() > 0;
    if !has_own_mark && !is_left_out {
        let root = options.root();
        attrs.insert(0, parse_quote!(#[#root::device(crate = #root)]));
    }
}

/// Tests count too, as they are for the host.
fn is_mark(attribute: &Attribute) -> bool {
    let last = attribute.path().segments.last();
    last.is_some_and(|last| ["device", "kernel", "test"].iter().any(|name| last.ident == name))
        || attribute.meta == parse_quote!(cfg(test))
}

fn is_for_host(block: &ItemImpl) -> bool {
    operator::last_segment(block).is_some_and(|name| HOST_TRAITS.iter().any(|host| name.ident == host))
}
