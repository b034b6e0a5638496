//! Reads any object by the description of its class.

mod classes;
mod frame;
mod kind;
mod number;
mod omitted;
mod value;

use std::collections::HashMap;

pub use self::classes::{Class, Classes, Member};
pub use self::frame::Frame;
use self::frame::{Collection, MEMBERWISE, Pointer, byte_count, skip_tobject};
pub use self::kind::{Kind, is_rvec};
pub use self::number::Number;
pub use self::value::{Object, Value};
use crate::MAX_DEPTH;
use crate::column::{Scalar, push};
use crate::cursor::Cursor;
use crate::error::{Error, Result, check_limit, damaged, sound, unsupported};

/// Sound objects take fewer steps than they have bytes. Descriptions that refer to each other could take any number.
const STEPS_PER_BYTE: usize = 4;
const SPARE_STEPS: usize = 1024;

pub struct Reader<'a> {
    pub cursor: Cursor<'a>,
    classes: &'a Classes,
    /// `None` if pointers are only passed over, as in a basket.
    key_length: Option<usize>,
    /// What pointers point to, by tag.
    pointees: HashMap<usize, Value<'a>>,
    depth: usize,
    steps_left: usize,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8], classes: &'a Classes, key_length: Option<usize>) -> Self {
        let steps_left = bytes.len().saturating_mul(STEPS_PER_BYTE).saturating_add(SPARE_STEPS);
        Self {
            cursor: Cursor::new(bytes),
            classes,
            key_length,
            pointees: HashMap::new(),
            depth: 0,
            steps_left,
        }
    }

    /// What a pointer that was read points to, with its tag.
    pub fn follow(&self, pointer: &Value) -> Result<Option<(usize, &Value<'a>)>> {
        let Value::Pointer(tag) = pointer else { return Err(pointer.mismatch("a pointer")) };
        let find = |tag| self.pointees.get(&tag).map(|value| (tag, value));
        tag.map(|tag| find(tag).ok_or_else(|| damaged!("a pointer points nowhere"))).transpose()
    }

    /// `owner` holds the members before this one.
    pub fn read(&mut self, kind: &'a Kind, owner: Option<&Object>) -> Result<Value<'a>> {
        self.step()?;
        Ok(match kind {
            Kind::Number(number) => Value::Scalar(number.read(&mut self.cursor)?),
            Kind::Text => Value::Scalar(Scalar::Text(self.cursor.text()?)),
            Kind::Chars => {
                let length = self.cursor.count()?;
                Value::Scalar(Scalar::Text(self.cursor.take(length)?))
            }
            Kind::FramedText => {
                let frame = Frame::read(&mut self.cursor)?;
                let text = self.cursor.text()?;
                frame.close(&self.cursor, "string")?;
                Value::Scalar(Scalar::Text(text))
            }
            Kind::Fixed(length, number) => self.numbers(*length, *number)?,
            Kind::Counted(counter, number) => {
                let owner = owner.ok_or_else(|| unsupported!("a counted array within a list"))?;
                let is_present = self.cursor.u8()? != 0;
                let length = if is_present { owner.count(counter)? } else { 0 };
                self.numbers(length as usize, *number)?
            }
            Kind::Sequence(item) => self.or_skip(|reader| reader.sequence(item))?,
            Kind::Object(class) | Kind::Base(class) => self.object(class)?,
            Kind::Objects(length, class) => self.repeat(*length, |reader| reader.object(class))?,
            Kind::Unframed(name, checksum) => {
                self.members(name, self.classes.find(name, |class| class.checksum == *checksum)?)?
            }
            Kind::Pointer(_) => self.pointer()?,
            Kind::Absent => Value::Pointer(None),
            Kind::Framed(name) => {
                Frame::read(&mut self.cursor)?.skip(&mut self.cursor)?;
                Value::Unreadable(unsupported!("the type {name}").into())
            }
            Kind::Unknown(name) => return Err(unsupported!("the type {name}")),
        })
    }

    pub fn object(&mut self, class: &'a str) -> Result<Value<'a>> {
        if let Some(number) = array_item(class) {
            let length = self.cursor.count()?;
            return self.numbers(length, number);
        }
        match class {
            "TObject" => skip_tobject(&mut self.cursor).map(|()| Value::Object(Object::new(class))),
            "TObjArray" | "TList" | "THashList" => self.or_skip(|reader| reader.collection(class)),
            _ => self.or_skip(|reader| reader.described(class)),
        }
    }

    fn step(&mut self) -> Result<()> {
        sound!(self.steps_left > 0, "the descriptions of classes go round in circles");
        self.steps_left -= 1;
        Ok(())
    }

    fn deeper<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        check_limit(self.depth + 1, MAX_DEPTH, "levels of objects")?;
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    /// Passes over something that cannot be read, if it starts with its length.
    fn or_skip(&mut self, read: impl FnOnce(&mut Self) -> Result<Value<'a>>) -> Result<Value<'a>> {
        let end = byte_count(&mut self.cursor.clone())?;
        match (self.deeper(read), end) {
            (Err(cause), Some(end)) if !matches!(cause, Error::OutOfMemory) => {
                self.cursor.seek(end)?;
                Ok(Value::Unreadable(cause.into()))
            }
            (result, _) => result,
        }
    }

    fn repeat(&mut self, count: usize, read: impl Fn(&mut Self) -> Result<Value<'a>>) -> Result<Value<'a>> {
        sound!(count <= self.cursor.remaining(), "a list is longer than its record");
        let mut items = Vec::new();
        for _ in 0..count {
            self.step()?;
            push(&mut items, read(self)?)?;
        }
        Ok(Value::List(items))
    }

    fn numbers(&mut self, count: usize, number: Number) -> Result<Value<'a>> {
        self.repeat(count, |reader| number.read(&mut reader.cursor).map(Value::Scalar))
    }

    fn described(&mut self, name: &'a str) -> Result<Value<'a>> {
        let frame = Frame::read(&mut self.cursor)?;
        let class = self.classes.identify(name, frame.version, &mut self.cursor)?;
        let object = self.members(name, class)?;
        frame.close(&self.cursor, name)?;
        Ok(object)
    }

    fn members(&mut self, name: &'a str, class: &'a Class) -> Result<Value<'a>> {
        let mut object = Object::new(name);
        for member in &class.members {
            let value = self.read(&member.kind, Some(&object))?;
            add_member(&mut object, member, value)?;
        }
        Ok(Value::Object(object))
    }

    fn collection(&mut self, class: &str) -> Result<Value<'a>> {
        let collection = Collection::read(&mut self.cursor, class)?;
        let items = self.repeat(collection.count, |reader| {
            let item = reader.pointer()?;
            if collection.has_options {
                reader.cursor.text()?;
            }
            Ok(item)
        })?;
        collection.frame.close(&self.cursor, class)?;
        Ok(items)
    }

    fn pointer(&mut self) -> Result<Value<'a>> {
        let Some(key_length) = self.key_length else {
            match byte_count(&mut self.cursor)? {
                Some(end) => self.cursor.seek(end)?,
                None => self.cursor.u32().map(drop)?,
            }
            return Ok(Value::Pointer(None));
        };
        let (tag, class, end) = match Pointer::read(&mut self.cursor, key_length)? {
            Pointer::Null => return Ok(Value::Pointer(None)),
            Pointer::Known(tag) => return Ok(Value::Pointer(Some(tag))),
            Pointer::New { tag, class, end } => (tag, class, end),
        };
        let pointee = match class {
            "TBasket" => Value::Basket(self.cursor.take(end - self.cursor.position())?),
            _ => self.object(class).unwrap_or_else(|cause| Value::Unreadable(cause.into())),
        };
        self.cursor.seek(end)?;
        self.pointees.try_reserve(1)?;
        self.pointees.insert(tag, pointee);
        Ok(Value::Pointer(Some(tag)))
    }

    fn sequence(&mut self, item: &'a Kind) -> Result<Value<'a>> {
        let frame = Frame::read(&mut self.cursor)?;
        let items = match item {
            Kind::Object(name) if frame.version & MEMBERWISE != 0 => {
                let version = self.cursor.u16()?;
                let class = self.classes.identify(name, version, &mut self.cursor)?;
                let count = self.cursor.count()?;
                if count == 0 {
                    return frame.skip(&mut self.cursor).map(|()| Value::List(Vec::new()));
                }
                self.memberwise(name, class, count)?
            }
            _ => {
                let count = self.cursor.count()?;
                self.repeat(count, |reader| reader.read(item, None))?
            }
        };
        frame.close(&self.cursor, "list")?;
        Ok(items)
    }

    /// Gives one object, each of whose members is a list.
    fn memberwise(&mut self, name: &'a str, class: &'a Class, count: usize) -> Result<Value<'a>> {
        let mut object = Object::new(name);
        for member in &class.members {
            self.step()?;
            let values = match &member.kind {
                Kind::Absent => continue,
                Kind::Base(base) if base == "TObject" => {
                    self.repeat(count, |reader| reader.object(base))?;
                    continue;
                }
                Kind::Base(base) if base != "TNamed" => {
                    let class = self.classes.find(base, |_| true)?;
                    self.deeper(|reader| reader.memberwise(base, class, count))?
                }
                // One frame holds those of all the objects.
                Kind::Sequence(_) | Kind::Framed(_) | Kind::FramedText => {
                    Frame::read(&mut self.cursor)?.skip(&mut self.cursor)?;
                    Value::Unreadable(unsupported!("a container within a list").into())
                }
                kind => self.repeat(count, |reader| reader.read(kind, None))?,
            };
            add_member(&mut object, member, values)?;
        }
        Ok(Value::Object(object))
    }
}

fn add_member<'a>(object: &mut Object<'a>, member: &'a Member, value: Value<'a>) -> Result<()> {
    match (&member.kind, value) {
        (Kind::Base(_), Value::Object(base)) => {
            object.members.try_reserve(base.members.len())?;
            object.members.extend(base.members);
            object.gap = object.gap.take().or(base.gap);
        }
        (Kind::Base(_), Value::Unreadable(cause)) => object.gap = Some(cause),
        (_, value) => push(&mut object.members, (&member.name, value))?,
    }
    Ok(())
}

/// What a `TArrayF` or one of its kin holds.
pub fn array_item(class: &str) -> Option<Number> {
    Some(match class.strip_prefix("TArray")? {
        "C" => Number::Signed(1),
        "S" => Number::Signed(2),
        "I" => Number::Signed(4),
        "L" | "L64" => Number::Signed(8),
        "F" => Number::Float,
        "D" => Number::Double,
        _ => return None,
    })
}
