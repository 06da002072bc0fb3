//! The launch template of a managed node group.

use crate::syntax::{Fact, Place, Truth, Value};

/// What is not known of a template that is made elsewhere is unknown here.
#[derive(Clone, Debug)]
pub(crate) struct LaunchTemplate {
    /// Where the node group names it.
    pub(crate) place: Place,
    /// Whether it names an image, which stops EKS from adding user data of its own.
    pub(crate) has_image: Fact<Truth>,
    /// As text, before it is encoded. Null if there is none.
    pub(crate) user_data: Value,
    pub(crate) asks_for_public_address: Truth,
    /// What it and its node group are certain to set, of the things that EKS minds.
    pub(crate) settings: Vec<Fact<LaunchSetting>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LaunchSetting {
    GroupDiskSize,
    GroupRemoteAccess,
    GroupInstanceTypes,
    GroupVersion,
    GroupReleaseVersion,
    InstanceType,
    Subnet,
    InstanceProfile,
    SpotMarket,
}

impl LaunchTemplate {
    pub(crate) fn sets(&self, wanted: LaunchSetting) -> Option<&Place> {
        self.settings.iter().find(|setting| setting.value == wanted).map(|setting| &setting.place)
    }
}
