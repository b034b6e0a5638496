//! The derives of `Data`, `Args` and `Shared`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Fields, parse_quote};

use super::{value, variants};
use crate::parse::options::Options;

fn struct_fields<'a>(input: &'a DeriveInput, derive: &str) -> syn::Result<&'a Fields> {
    match &input.data {
        Data::Struct(data) => Ok(&data.fields),
        _ => Err(syn::Error::new_spanned(&input.ident, format!("`{derive}` is derived for a struct"))),
    }
}

/// The bodies of `Data::__load` and `Data::__store` for an enum without fields, which is moved as one integer.
fn enum_access(private: &TokenStream, input: &DeriveInput, data: &syn::DataEnum) -> [TokenStream; 3] {
    let (name, variants) = (&input.ident, data.variants.iter().map(|variant| &variant.ident));
    let check = quote_spanned! {name.span()=>
        const _: () = ::core::assert!(
            ::core::mem::size_of::<#name>() > 0 && (false #(|| #name::#variants as i64 == 0)*),
            "new buffers hold zeros, so a `Data` enum needs a variant numbered 0, and a second one or a `repr`",
        );
    };
    [quote!(#private::load_whole(from)), quote!(#private::store_whole(to, value)), check]
}

/// The greatest alignment of a buffer's elements and of arguments.
const MAX_ALIGN: u64 = 64;

fn check_representation(input: &DeriveInput) -> syn::Result<()> {
    for hint in value::representation(input)? {
        let refuse = |advice: &str| Err(syn::Error::new_spanned(&hint, advice));
        if hint.path().is_ident("packed") {
            return refuse("a GPU cannot read a packed struct; remove `packed`");
        }
        if !hint.path().is_ident("align") {
            continue;
        }
        if matches!(&input.data, Data::Enum(data) if !variants::has_fields(data)) {
            return refuse(
                "a `Data` enum is one integer, with no padding; put it in a struct that has this alignment",
            );
        }
        if hint.require_list()?.parse_args::<syn::LitInt>()?.base10_parse::<u64>()? > MAX_ALIGN {
            return refuse(&format!("`Data` is aligned to at most {MAX_ALIGN} bytes"));
        }
    }
    Ok(())
}

/// `AnyBits` for a struct, which holds only if it does for each field.
fn any_bits(private: &TokenStream, input: &DeriveInput, mut generics: syn::Generics) -> TokenStream {
    let Data::Struct(data) = &input.data else { return quote!() };
    for syn::Field { ty, .. } in &data.fields {
        // A bound that names no parameter would be an error where it does not hold.
        generics.make_where_clause().predicates.push(parse_quote!(for<'any> #ty: #private::AnyBits));
    }
    let (name, (generics, arguments, bounds)) = (&input.ident, generics.split_for_impl());
    quote! {
        #[allow(private_bounds, clippy::undocumented_unsafe_blocks)]
        unsafe impl #generics #private::AnyBits for #name #arguments #bounds {}
    }
}

pub fn data(options: &Options, input: &DeriveInput) -> syn::Result<TokenStream> {
    let (private, name) = (options.private(), &input.ident);
    // With the `impl`s in place, the type's users have no errors of their own.
    let error = check_representation(input).err().map(syn::Error::into_compile_error);
    let [load, store, check] = match &input.data {
        Data::Enum(data) if variants::has_fields(data) => variants::access(&private, input, data)?,
        Data::Enum(data) => enum_access(&private, input, data),
        _ => {
            let fields = struct_fields(input, "Data")?;
            let members: Vec<_> = fields.members().collect();
            let types: Vec<_> = fields.iter().map(|field| &field.ty).collect();
            [
                quote!(Self { #(#members: <#types as #private::Data>::__load(&raw const (*from).#members)),* }),
                quote!(#(<#types as #private::Data>::__store(&raw mut (*to).#members, value.#members);)*),
                quote!(),
            ]
        }
    };
    let mut data_generics = value::bounded(input, &quote!(#private::Data))?;
    if super::has_type_parameters(&input.generics) {
        data_generics.make_where_clause().predicates.push(parse_quote!(Self: ::core::marker::Copy + 'static));
    }
    let (generics, arguments, bounds) = data_generics.split_for_impl();
    let description = value::expand(options, input, true)?;
    let any_bits = any_bits(&private, input, data_generics.clone());
    Ok(quote! {
        #error
        #any_bits
        #description
        #check
        #[allow(unused_unsafe, unused_variables, clippy::undocumented_unsafe_blocks)]
        unsafe impl #generics #private::Data for #name #arguments #bounds {
            #[inline(always)]
            unsafe fn __load(from: *const Self) -> Self { unsafe { #load } }
            #[inline(always)]
            unsafe fn __store(to: *mut Self, value: Self) { unsafe { #store } }
        }
        #private::pass_by_value!([#generics] #name #arguments [#bounds]);
    })
}

pub fn shared(options: &Options, input: &DeriveInput) -> syn::Result<TokenStream> {
    let (private, name) = (options.private(), &input.ident);
    let types = struct_fields(input, "Shared")?.iter().map(|field| &field.ty);
    let mut shared_generics = input.generics.clone();
    let predicates = types
        .map(|ty| -> syn::WherePredicate { syn::parse_quote_spanned!(ty.span()=> #ty: #private::Shared) });
    shared_generics.make_where_clause().predicates.extend(predicates.chain([parse_quote!(Self: 'static)]));
    let (generics, arguments, bounds) = shared_generics.split_for_impl();
    let description = value::expand(options, input, false)?;
    Ok(quote! {
        #description
        #[allow(clippy::undocumented_unsafe_blocks)]
        unsafe impl #generics #private::Shared for #name #arguments #bounds {}
    })
}

pub fn args(options: &Options, input: &DeriveInput) -> syn::Result<TokenStream> {
    let (private, name, vis) = (options.private(), &input.ident, &input.vis);
    let Fields::Named(fields) = struct_fields(input, "Args")? else {
        return Err(syn::Error::new_spanned(name, "`Args` needs named fields"));
    };
    let names: Vec<_> = fields.named.iter().map(|field| &field.ident).collect();
    let types: Vec<_> = fields.named.iter().map(|field| &field.ty).collect();
    let given: Vec<_> = (0..names.len()).map(|index| format_ident!("Given{index}")).collect();
    let host_fields = fields.named.iter().zip(&given).map(|(syn::Field { attrs, vis, ident, .. }, given)| {
        let docs = attrs.iter().filter(|attribute| attribute.path().is_ident("doc"));
        quote!(#(#docs)* #vis #ident: #given)
    });
    let param_generics = value::bounded(input, &quote!(#private::Param))?;
    let (generics, arguments, bounds) = param_generics.split_for_impl();
    let mut host_generics = input.generics.clone();
    for (given, ty) in given.iter().zip(&types) {
        host_generics.params.push(parse_quote!(#given: #private::Arg<#ty>));
    }
    let (host_generics, _, host_bounds) = host_generics.split_for_impl();
    let mut scoped = param_generics.clone();
    scoped.params.insert(0, parse_quote!('launch));
    for ty in &types {
        scoped.make_where_clause().predicates.push(parse_quote!(#ty: #private::Within<'launch>));
    }
    let (scoped_generics, _, scoped_bounds) = scoped.split_for_impl();
    let (host, doc) = (format_ident!("{name}Args"), format!("What the host passes for a [`{name}`]."));
    let description = value::expand(options, input, false)?;
    Ok(quote! {
        #description
        #[doc = #doc]
        #[derive(Clone, Copy)]
        #vis struct #host<#(#given),*> { #(#host_fields),* }
        #[allow(clippy::undocumented_unsafe_blocks)]
        unsafe impl #generics #private::Param for #name #arguments #bounds {
            fn __shape() -> #private::ParameterShape {
                let parts = ::std::vec![#(<#types as #private::Param>::__shape()),*];
                #private::ParameterShape::Group(<Self as #private::Value>::__type(), parts)
            }
            #[inline(always)]
            unsafe fn __bind(cursor: &mut #private::Cursor) -> Self {
                Self { #(#names: unsafe { #private::Param::__bind(cursor) }),* }
            }
        }
        #[allow(private_bounds, clippy::undocumented_unsafe_blocks)]
        unsafe impl #scoped_generics #private::Within<'launch> for #name #arguments #scoped_bounds {}
        #[allow(clippy::undocumented_unsafe_blocks)]
        unsafe impl #host_generics #private::Arg<#name #arguments> for #host<#(#given),*> #host_bounds {
            fn __push(self, arguments: &mut #private::Arguments) {
                #(<#given as #private::Arg<#types>>::__push(self.#names, arguments);)*
            }
        }
    })
}
