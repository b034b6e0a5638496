//! The attributes and derives of isokern. Use them through the `isokern` crate.
//!
//! `parse` turns a body into an untyped tree, and marks the syntax that needs rustc's help. `generate`
//! then writes that body twice: once for the CPU, with the operations whose meaning isokern fixes
//! rewritten, and once as code that is type-checked but never run, which reveals types and callees.

mod generate;
mod parse;

use proc_macro::TokenStream;
use proc_macro2::TokenStream as Tokens;
use syn::DeriveInput;

use parse::options::Options;

/// Makes an `impl Kernel<I> for K` an entry point that every backend can run.
///
/// Write `fn thread(t: Thread<Self::Shared>, ..)` or `fn block(b: Block<Self::Shared>, ..)` with the
/// kernel's parameters. `#[kernel(crate = path)]` names a renamed `isokern`.
///
/// On a function, it is short for a type of that name with such an `impl`. The options `block = BlockSize::..` and
/// `fast_maths` then stand for the trait's constants.
#[proc_macro_attribute]
pub fn kernel(options: TokenStream, item: TokenStream) -> TokenStream {
    attribute(options, item, |options, item| match syn::parse2(item.clone()) {
        Ok(function) => generate::kernel_function::expand(options, function),
        Err(_) => options.check_plain().and_then(|()| generate::kernel::expand(options, syn::parse2(item)?)),
    })
}

/// Lets kernels use a function, an `impl` block, a trait, a struct or an enum, or all those of a module.
///
/// On a type it goes above `#[derive]`. `#[device(crate = path)]` names a renamed `isokern`.
#[proc_macro_attribute]
pub fn device(options: TokenStream, item: TokenStream) -> TokenStream {
    attribute(options, item, |options, item| {
        options.check_plain()?;
        generate::item::expand(options, syn::parse2(item)?)
    })
}

/// Lets a `Copy` struct, or an enum without fields, be stored in buffers and passed to kernels.
///
/// `#[isokern(crate = path)]` names a renamed `isokern`.
#[proc_macro_derive(Data, attributes(isokern))]
pub fn data(item: TokenStream) -> TokenStream {
    derive(item, generate::derive::data)
}

/// Makes a struct of parameters one parameter. The host passes a `<Name>Args` with the same fields.
#[proc_macro_derive(Args, attributes(isokern))]
pub fn args(item: TokenStream) -> TokenStream {
    derive(item, generate::derive::args)
}

/// Lets a struct of `Cell`s, `Atomic`s and arrays of them be a kernel's shared memory.
#[proc_macro_derive(Shared, attributes(isokern))]
pub fn shared(item: TokenStream) -> TokenStream {
    derive(item, generate::derive::shared)
}

#[doc(hidden)]
#[proc_macro]
pub fn check_methods(roster: TokenStream) -> TokenStream {
    generate::roster::check(&syn::parse_macro_input!(roster)).into()
}

/// Takes the path of `isokern`, and a closure.
#[doc(hidden)]
#[proc_macro]
pub fn closure(input: TokenStream) -> TokenStream {
    generate::closure::expand(input.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Stands in for the macro of a trait that is not marked.
#[doc(hidden)]
#[proc_macro]
pub fn no_methods(_: TokenStream) -> TokenStream {
    TokenStream::new()
}

/// On an error the item is emitted as well, so that editors keep working on it.
fn attribute(
    options: TokenStream,
    item: TokenStream,
    expand: impl FnOnce(&Options, Tokens) -> syn::Result<Tokens>,
) -> TokenStream {
    let item = Tokens::from(item);
    let expanded = syn::parse(options).and_then(|options| expand(&options, item.clone()));
    expanded
        .unwrap_or_else(|error| [error.into_compile_error(), generate::inert(item)].into_iter().collect())
        .into()
}

fn derive(item: TokenStream, expand: fn(&Options, &DeriveInput) -> syn::Result<Tokens>) -> TokenStream {
    let expanded = syn::parse::<DeriveInput>(item).and_then(|item| expand(&Options::of(&item.attrs)?, &item));
    expanded.unwrap_or_else(syn::Error::into_compile_error).into()
}

/// A name that user code cannot see.
fn hidden(name: &str, number: usize) -> syn::Ident {
    syn::Ident::new(&format!("__{name}{number}"), proc_macro2::Span::mixed_site())
}
