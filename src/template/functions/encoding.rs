//! Sprig's encodings and checksums.

use data_encoding::{BASE32, BASE64, Encoding};
use sha2::Digest;

use super::Function;
use super::Param::String as Str;
use crate::template::format::hex;
use crate::template::{Text, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("b64enc", &[Str], |_, a| Ok(keeping_content(&a[0], || BASE64.encode(a[0].bytes()).into())))
        .with_unknowns(),
    Function::new("b32enc", &[Str], |_, a| Ok(BASE32.encode(a[0].bytes()).into())),
    Function::new("b64dec", &[Str], |_, a| Ok(keeping_content(&a[0], || decode(&BASE64, "base64", &a[0]))))
        .with_unknowns(),
    Function::new("b32dec", &[Str], |_, a| Ok(decode(&BASE32, "base32", &a[0]))),
    Function::new("sha1sum", &[Str], |_, a| Ok(hex(&sha1::Sha1::digest(a[0].bytes())).into())),
    Function::new("sha256sum", &[Str], |_, a| Ok(hex(&sha2::Sha256::digest(a[0].bytes())).into())),
    Function::new("sha512sum", &[Str], |_, a| Ok(hex(&sha2::Sha512::digest(a[0].bytes())).into())),
    Function::new("adler32sum", &[Str], |_, a| Ok(adler2::adler32_slice(a[0].bytes()).to_string().into())),
];

/// Sprig gives the words of the error in place of the result.
fn decode(encoding: &Encoding, name: &str, encoded: &Value) -> Value {
    match encoding.decode(encoded.str().replace(['\r', '\n'], "").as_bytes()) {
        Ok(bytes) => Text::from_bytes(bytes).into(),
        Err(error) => {
            let allowed = encoding.specification().symbols + "=\r\n";
            let foreign = encoded.str().find(|character| !allowed.contains(character));
            format!("illegal {name} data at input byte {}", foreign.unwrap_or(error.position)).into()
        }
    }
}

/// Charts test the passwords that they have made up and encoded, so what is not empty must stay so.
fn keeping_content(string: &Value, convert: impl FnOnce() -> Value) -> Value {
    match (string.is_partial(), string.truth().is_yes()) {
        (false, _) => convert(),
        (true, true) => Text::filled_hole().into(),
        (true, false) => Value::unknown(),
    }
}
