//! The methods of floats. Where Rust leaves NaNs and signed zeros open, the oracle spells out the manual's choice.

macro_rules! width {
    ($name:ident, $float:ident, $bits:ident) => {
        pub mod $name {
            use isokern_fuzz::oracle::PlainFloat;

            on_both_sides!();

            suite! {
                fn exact(x, log) {
                    let a = x.a.$float;
                    let b = x.b.$float;
                    let c = x.c.$float;
                }
                sqrt { a.sqrt() }
                abs { a.abs() }
                floor { a.floor() }
                ceil { a.ceil() }
                trunc { a.trunc() }
                round { a.round() }
                round_ties_even { a.round_ties_even() }
                fract { a.fract() }
                recip { a.recip() }
                signum { a.signum() }
                to_degrees { a.to_degrees() }
                to_radians { a.to_radians() }
                is_nan { a.is_nan() }
                is_finite { a.is_finite() }
                is_infinite { a.is_infinite() }
                is_normal { a.is_normal() }
                is_subnormal { a.is_subnormal() }
                classify { a.classify() as u8 }
                next_up { a.next_up() }
                next_down { a.next_down() }
                midpoint { a.midpoint(b) }
                abs_sub { a.abs_sub(b) }
                to_le_bytes { a.max(-9.0).to_le_bytes() }
                to_ne_bytes { a.max(-9.0).to_ne_bytes() }
                to_be_bytes { a.max(-9.0).to_be_bytes() }
                from_le_bytes { $float::from_le_bytes(x.a.$bits.to_be_bytes()) }
                from_ne_bytes { $float::from_ne_bytes(x.a.$bits.to_be_bytes()) }
                from_be_bytes { $float::from_be_bytes(x.a.$bits.to_le_bytes()) }
                rem_euclid { a.rem_euclid(b) }
                div_euclid { a.div_euclid(b) }
                mul_add { a.mul_add(b, c) }
                clamp { a.clamp(b, c) }
                from_bits { $float::from_bits(x.a.$bits) }
                to_bits { a.to_bits() } = plain { a.plain_to_bits() }
                is_sign_negative { a.is_sign_negative() } = plain { a.plain_is_sign_negative() }
                is_sign_positive { a.is_sign_positive() } = plain { !a.plain_is_sign_negative() }
                copysign { a.copysign(b) } = plain { a.plain_copysign(b) }
                min { a.min(b) } = plain { a.plain_min(b) }
                max { a.max(b) } = plain { a.plain_max(b) }
                total_cmp { a.total_cmp(&b) } = plain {
                    $float::from_bits(a.plain_to_bits()).total_cmp(&$float::from_bits(b.plain_to_bits()))
                }
            }

            // These are isokern's own, so only their last bits may differ. The standard ones lose more beyond these inputs.
            suite! {
                fn close(x, log) within 16 {
                    let a = x.a.i16 as $float / 64.0 % 40.0;
                    let b = x.b.i16 as $float / 64.0 % 9.0;
                }
                sin { a.sin() }
                cos { a.cos() }
                tan { a.tan() }
                atan { a.atan() }
                exp { a.exp() }
                exp2 { a.exp2() }
                exp_m1 { a.exp_m1() }
                ln { a.ln() }
                ln_1p { a.ln_1p() }
                log2 { a.log2() }
                log10 { a.log10() }
                cbrt { a.cbrt() }
                sinh { a.sinh() }
                cosh { a.cosh() }
                tanh { a.tanh() }
                asinh { a.asinh() }
                acosh { a.acosh() }
                asin { (a / 48.0).asin() }
                acos { (a / 48.0).acos() }
                atanh { (a / 48.0).atanh() }
                atan2 { a.atan2(b) }
                hypot { a.hypot(b) }
                powf { a.powf(b) }
                log { a.log(b) }
                powi { a.powi(b as i32) }
                sin_cos { if x.a.bool { a.sin_cos().0 } else { a.sin_cos().1 } }
            }
        }
    };
}

width!(single, f32, u32);
width!(double, f64, u64);
