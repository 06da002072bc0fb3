//! Sprig's functions whose results come from chance or from the machine, and those that make keys and passwords.

use super::Function;
use super::Param::{Any, Int, String as Str};

pub(super) const FUNCTIONS: &[Function] = &[
    Function::unknowable("env", &[Str]),
    Function::unknowable("expandenv", &[Str]),
    Function::unknowable("getHostByName", &[Str]),
    Function::unknowable("randAlpha", &[Int]),
    Function::unknowable("randAlphaNum", &[Int]),
    Function::unknowable("randAscii", &[Int]),
    Function::unknowable("randNumeric", &[Int]),
    Function::unknowable("randBytes", &[Int]),
    Function::unknowable("randInt", &[Int, Int]),
    Function::unknowable("shuffle", &[Str]),
    Function::unknowable("uuidv4", &[]),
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
