//! Images from another region.

use crate::samples::{OREGON_IMAGE, cluster_config, pod};
use crate::tree::{NONE, tree};

const RULE: &str = "image-region-mismatch";

fn found(image: &str, config: &str) -> Vec<String> {
    tree(&format!("-- a.yaml --\n{}-- .ekslint.yaml --\n{config}", pod(image))).found(RULE)
}

#[test]
fn another_region_is_an_error_only_where_it_is_proven_out_of_reach() {
    assert_eq!(found(OREGON_IMAGE, "region: eu-west-2"), ["warning a.yaml:7"]);
    assert_eq!(found(OREGON_IMAGE, "region: eu-west-2\nallowed-regions: [eu-west-2]"), ["error a.yaml:7"]);
    assert_eq!(found(OREGON_IMAGE, "region: cn-north-1"), ["error a.yaml:7"]);
    assert_eq!(found(OREGON_IMAGE, "region: us-west-2"), NONE);
    assert_eq!(found(OREGON_IMAGE, ""), NONE);
}

#[test]
fn the_known_parts_of_an_image_count() {
    assert_eq!(found("${ACCOUNT}.dkr.ecr.us-west-2.amazonaws.com/api:${TAG}", "region: eu-west-2").len(), 1);
    assert_eq!(found("111122223333.dkr.ecr.${REGION}.amazonaws.com/api:1", "region: eu-west-2"), NONE);
    assert_eq!(found("public.ecr.aws/us-west-2/api:1", "region: eu-west-2"), NONE);
}

#[test]
fn an_init_container_counts() {
    let init = format!("{}  initContainers: [{{name: init, image: {OREGON_IMAGE}}}]", pod("busybox"));
    assert_eq!(tree(&format!("-- a.yaml --\n{init}")).check(&["--region", "eu-west-2"]).of(RULE), ["warning a.yaml:8"]);
}

#[test]
fn the_help_names_amazons_account_in_the_clusters_region() {
    let report = tree(&format!("-- a.yaml --\n{}", pod(OREGON_IMAGE))).check(&["--region", "af-south-1"]);
    assert!(report.only(RULE)["help"].to_string().contains("877085696533.dkr.ecr.af-south-1.amazonaws.com"));
}

#[test]
fn a_definition_lends_its_region_to_its_folder_and_to_all_if_it_is_the_only_one() {
    let image = pod(OREGON_IMAGE);
    let tree = tree(&format!("-- eu/a.yaml --\n{image}-- apps/a.yaml --\n{image}"));
    tree.write("eu/cluster.yaml", cluster_config("eu", "eu-west-2"));
    assert_eq!(tree.found(RULE), ["warning apps/a.yaml:7", "warning eu/a.yaml:7"]);
    tree.write("us/cluster.yaml", cluster_config("us", "us-west-2"));
    assert_eq!(tree.found(RULE), ["warning eu/a.yaml:7"]);
    tree.write("eu/other.yaml", cluster_config("other", "us-west-2"));
    assert_eq!(tree.found(RULE), NONE);
}
