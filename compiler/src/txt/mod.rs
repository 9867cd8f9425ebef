pub fn read(_: &mut crate::reader::Reader, _: &str, _: u32) {}
