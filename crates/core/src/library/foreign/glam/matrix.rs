//! Square matrices, which hold their columns.

use glam::{DMat2, DMat3, DMat4, DQuat, DVec2, DVec3, DVec4, Mat2, Mat3, Mat4, Quat, Vec2, Vec3, Vec4};

use crate::device;
use crate::library::foreign_operator;

/// `$own` are further methods.
macro_rules! matrix {
    (
        $ty:ident $methods:ident $vector:ident $float:ident $len:literal $times_vector:ident $times_matrix:ident
        [$($column:ident $axis:ident $at:literal)*] { $($own:tt)* }
    ) => {
        data!($ty, { $($column: $vector),* } => $ty::from_cols($($column),*));
        equality!($ty);

        arithmetic! {
            Add AddAssign |a: $ty, b: $ty| $ty::from_cols($(a.$column + b.$column),*);
            Sub SubAssign |a: $ty, b: $ty| $ty::from_cols($(a.$column - b.$column),*);
            Mul MulAssign |a: $ty, b: $ty| a.$times_matrix(&b);
            Mul MulAssign |a: $ty, b: $float| $ty::from_cols($(a.$column * b),*);
            Div DivAssign |a: $ty, b: $float| $ty::from_cols($(a.$column / b),*);
        }
        foreign_operator!([] Mul<$vector> for $ty, |a: $ty, b: $vector| -> $vector { a.$times_vector(b) });
        foreign_operator!([] Mul<$ty> for $float, |a: $float, b: $ty| -> $ty { b * a });
        foreign_operator!([] Neg<()> for $ty, |a: $ty| -> $ty { $ty::from_cols($(-a.$column),*) });

        #[device(crate = crate, extension)]
        impl $methods for $ty {
            #[on_gpu({ let mut made = $ty::ZERO; $(made.$column = $column;)* made })]
            fn from_cols($($column: $vector),*) -> $ty { $ty::from_cols($($column),*) }
            fn to_cols_array_2d(&self) -> [[$float; $len]; $len] { [$(self.$column.to_array()),*] }
            fn from_cols_array_2d(all: &[[$float; $len]; $len]) -> $ty { $ty::from_cols($($vector::from_array(all[$at])),*) }

            fn from_diagonal(diagonal: $vector) -> $ty {
                let mut made = $ty::ZERO;
                $(made.$column.$axis = diagonal.$axis;)*
                made
            }

            #[track_caller]
            fn col(&self, index: usize) -> $vector { [$(self.$column),*][index] }
            #[track_caller]
            fn row(&self, index: usize) -> $vector { $vector::new($(self.$column.to_array()[index]),*) }
            fn transpose(&self) -> $ty { $ty::from_cols($(self.row($at)),*) }
            fn $times_matrix(&self, other: &$ty) -> $ty { $ty::from_cols($(self.$times_vector(other.$column)),*) }

            fn $times_vector(&self, vector: $vector) -> $vector {
                let terms = [$(self.$column * vector.$axis),*];
                let mut sum = terms[0];
                for at in 1..$len {
                    sum += terms[at];
                }
                sum
            }

            $($own)*
        }
    };
}

macro_rules! precision {
    (
        $float:ident $quaternion:ident:
        $two:ident $of2:ident $vector2:ident, $three:ident $of3:ident $vector3:ident, $four:ident $of4:ident $vector4:ident
    ) => {
        matrix!($two $of2 $vector2 $float 2 mul_vec2 mul_mat2 [x_axis x 0 y_axis y 1] {
            fn determinant(&self) -> $float { self.x_axis.perp_dot(self.y_axis) }

            fn from_angle(angle: $float) -> $two {
                let first = $vector2::from_angle(angle);
                $two::from_cols(first, first.perp())
            }
        });
        matrix!($three $of3 $vector3 $float 3 mul_vec3 mul_mat3 [x_axis x 0 y_axis y 1 z_axis z 2] {
            fn determinant(&self) -> $float { self.x_axis.dot(self.y_axis.cross(self.z_axis)) }

            fn inverse(&self) -> $three {
                let $three { x_axis: x, y_axis: y, z_axis: z } = *self;
                $three::from_cols(y.cross(z), z.cross(x), x.cross(y)).transpose() * (1.0 / self.determinant())
            }

            fn from_quat(rotation: $quaternion) -> $three {
                let axis = rotation.xyz();
                let twice = axis + axis;
                let (squares, turns) = (axis * twice, twice * rotation.w);
                let (xy, xz, yz) = (axis.x * twice.y, axis.x * twice.z, axis.y * twice.z);
                $three::from_cols(
                    $vector3::new(1.0 - (squares.y + squares.z), xy + turns.z, xz - turns.y),
                    $vector3::new(xy - turns.z, 1.0 - (squares.x + squares.z), yz + turns.x),
                    $vector3::new(xz + turns.y, yz - turns.x, 1.0 - (squares.x + squares.y)),
                )
            }
        });
        matrix!($four $of4 $vector4 $float 4 mul_vec4 mul_mat4 [x_axis x 0 y_axis y 1 z_axis z 2 w_axis w 3] {
            fn from_translation(by: $vector3) -> $four { $four::from_cols($vector4::X, $vector4::Y, $vector4::Z, by.extend(1.0)) }
            fn transform_point3(&self, point: $vector3) -> $vector3 { self.transform_vector3(point) + self.w_axis.truncate() }

            fn transform_vector3(&self, vector: $vector3) -> $vector3 {
                (self.x_axis * vector.x + self.y_axis * vector.y + self.z_axis * vector.z).truncate()
            }
        });
    };
}

precision!(f32 Quat: Mat2 Mat2Methods Vec2, Mat3 Mat3Methods Vec3, Mat4 Mat4Methods Vec4);
precision!(f64 DQuat: DMat2 DMat2Methods DVec2, DMat3 DMat3Methods DVec3, DMat4 DMat4Methods DVec4);
