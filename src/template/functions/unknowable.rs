//! Sprig's functions whose results come from chance or from the machine, and those that make keys and passwords.

use super::Function;
use super::Param::{Any, Int, String as Str};
use crate::template::{Text, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    Function::unknowable("env", &[Str]),
    Function::unknowable("expandenv", &[Str]),
    Function::unknowable("getHostByName", &[Str]),
    Function::new("randAlpha", &[Int], |_, a| Ok(random_text(a[0].int()))),
    Function::new("randAlphaNum", &[Int], |_, a| Ok(random_text(a[0].int()))),
    Function::new("randAscii", &[Int], |_, a| Ok(random_text(a[0].int()))),
    Function::new("randNumeric", &[Int], |_, a| Ok(random_text(a[0].int()))),
    Function::new("randBytes", &[Int], |_, a| Ok(random_text(a[0].int()))),
    Function::unknowable("randInt", &[Int, Int]),
    Function::unknowable("shuffle", &[Str]),
    Function::new("uuidv4", &[], |_, _| Ok(Text::filled_hole().into())),
    Function::unknowable("bcrypt", &[Str]),
    Function::unknowable("htpasswd", &[Str, Str]),
    Function::unknowable("derivePassword", &[Any, Str, Str, Str, Str]),
    Function::unknowable("encryptAES", &[Str, Str]),
    Function::unknowable("decryptAES", &[Str, Str]),
    Function::unknowable("genPrivateKey", &[Str]),
    Function::unknowable("buildCustomCert", &[Str, Str]),
    Function::unknowable("genCA", &[Str, Int]),
    Function::unknowable("genCAWithKey", &[Str, Int, Str]),
    Function::unknowable("genSelfSignedCert", &[Str, Any, Any, Int]),
    Function::unknowable("genSelfSignedCertWithKey", &[Str, Any, Any, Int, Str]),
    Function::unknowable("genSignedCert", &[Str, Any, Any, Int, Any]),
    Function::unknowable("genSignedCertWithKey", &[Str, Any, Any, Int, Any, Str]),
];

fn random_text(length: i64) -> Value {
    if length > 0 { Text::filled_hole().into() } else { "".into() }
}
