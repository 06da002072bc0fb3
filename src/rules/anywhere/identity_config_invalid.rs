//! An OIDCConfig or an AWSIamConfig.

use super::{Anywhere, Defined, Faults, Form, Outcome};

const ISSUER: Form = Form {
    fits: |text| url::Url::parse(text).is_ok_and(|url| url.scheme() == "https"),
    what: "an `https://` URL",
    help: "write the issuer as its discovery document gives it",
};

pub(super) fn check(anywhere: &Anywhere, _: &Defined<'_>, faults: &mut Faults<'_>) {
    for config in anywhere.parts("OIDCConfig") {
        let spec = config.get("spec");
        faults.about(config).require(spec, "clientId issuerUrl", "an OIDCConfig");
        faults.form(spec.get("issuerUrl"), "the issuer", ISSUER);
        if spec.get("requiredClaims").items().len() > 1 {
            faults.field(spec, "requiredClaims", "has several items", "keep one");
        }
    }
    for config in anywhere.parts("AWSIamConfig") {
        let spec = config.get("spec");
        faults.about(config).require(spec, "awsRegion backendMode", "an AWSIamConfig");
        for mode in spec.get("backendMode").items() {
            let unchecked =
                Outcome::warning("the authenticator does not start, unless the mode is newer than ekslint's tables");
            let outcome = if mode.is("MountedFile").is_yes() { super::REFUSED } else { unchecked };
            faults.by(outcome).among(mode, "a backend mode", "EKSConfigMap CRD DynamicFile");
        }
        spec.get("mapRoles").items().for_each(|role| faults.require(role, "roleARN username", "a mapping"));
        spec.get("mapUsers").items().for_each(|user| faults.require(user, "userARN username", "a mapping"));
    }
}
