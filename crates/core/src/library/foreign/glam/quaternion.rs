//! Quaternions.

use glam::{DQuat, DVec3, DVec4, Quat, Vec3, Vec4};

use super::is_packed;
use crate::device;
use crate::library::foreign_operator;

macro_rules! quaternions {
    ($($ty:ident $methods:ident $float:ident $vector3:ident $vector4:ident;)*) => {$(
        data!($ty, { x: $float, y: $float, z: $float, w: $float } => $ty::from_xyzw(x, y, z, w));
        equality!($ty);

        arithmetic! {
            Add AddAssign |a: $ty, b: $ty| $ty::from_vec4($vector4::from(a.to_array()) + $vector4::from(b.to_array()));
            Sub SubAssign |a: $ty, b: $ty| $ty::from_vec4($vector4::from(a.to_array()) - $vector4::from(b.to_array()));
            Mul MulAssign |a: $ty, b: $ty| a.mul_quat(b);
            Mul MulAssign |a: $ty, b: $float| $ty::from_vec4($vector4::from(a.to_array()) * b);
            Div DivAssign |a: $ty, b: $float| $ty::from_vec4($vector4::from(a.to_array()) / b);
        }
        foreign_operator!([] Mul<$vector3> for $ty, |a: $ty, b: $vector3| -> $vector3 { a.mul_vec3(b) });
        foreign_operator!([] Neg<()> for $ty, |a: $ty| -> $ty { $ty::from_vec4(-$vector4::from(a.to_array())) });

        #[device(crate = crate, extension)]
        impl $methods for $ty {
            #[on_gpu({
                let mut made = $ty::IDENTITY;
                (made.x, made.y, made.z, made.w) = (x, y, z, w);
                made
            })]
            fn from_xyzw(x: $float, y: $float, z: $float, w: $float) -> $ty { $ty::from_xyzw(x, y, z, w) }
            fn from_vec4(all: $vector4) -> $ty { $ty::from_xyzw(all.x, all.y, all.z, all.w) }
            fn from_array(all: [$float; 4]) -> $ty { $ty::from_vec4($vector4::from_array(all)) }
            fn to_array(&self) -> [$float; 4] { [self.x, self.y, self.z, self.w] }
            fn elements(self) -> $vector4 { $vector4::from_array(self.to_array()) }
            fn xyz(self) -> $vector3 { self.elements().truncate() }

            fn from_axis_angle(axis: $vector3, angle: $float) -> $ty {
                let (sin, cos) = (0.5 * angle).sin_cos();
                $ty::from_vec4((axis * sin).extend(cos))
            }
            fn from_rotation_x(angle: $float) -> $ty { $ty::from_xyzw((0.5 * angle).sin(), 0.0, 0.0, (0.5 * angle).cos()) }
            fn from_rotation_y(angle: $float) -> $ty { $ty::from_xyzw(0.0, (0.5 * angle).sin(), 0.0, (0.5 * angle).cos()) }
            fn from_rotation_z(angle: $float) -> $ty { $ty::from_xyzw(0.0, 0.0, (0.5 * angle).sin(), (0.5 * angle).cos()) }

            fn conjugate(self) -> $ty { $ty::from_vec4((-self.xyz()).extend(self.w)) }
            fn inverse(self) -> $ty { self.conjugate() }
            fn dot(self, other: $ty) -> $float { self.elements().dot(other.elements()) }
            fn length(self) -> $float { self.elements().length() }
            fn length_squared(self) -> $float { self.dot(self) }
            fn normalize(self) -> $ty { $ty::from_vec4(self.elements().normalize()) }

            fn mul_quat(self, other: $ty) -> $ty {
                let [x, y, z, w] = other.to_array();
                let first = other.elements() * self.w + $vector4::new(w, -z, y, -x) * self.x;
                let by_y = $vector4::new(z, w, -x, -y) * self.y;
                let by_z = $vector4::new(-y, x, w, -z) * self.z;
                $ty::from_vec4(if const { is_packed::<$ty>() } { first + (by_y + by_z) } else { first + by_y + by_z })
            }

            fn mul_vec3(self, vector: $vector3) -> $vector3 {
                let axis = self.xyz();
                let kept = vector * (self.w * self.w - axis.length_squared());
                kept + axis * (2.0 * vector.dot(axis)) + axis.cross(vector) * (2.0 * self.w)
            }
        }
    )*};
}

quaternions! {
    Quat QuatMethods f32 Vec3 Vec4;
    DQuat DQuatMethods f64 DVec3 DVec4;
}
