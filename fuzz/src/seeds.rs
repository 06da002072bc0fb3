//! The first inputs: the examples on the rules' pages, the fixtures, and a sample for each target.

use std::fs;
use std::path::{Path, PathBuf};

pub(crate) fn write(target: &str, is_wanted: fn(&str) -> bool) {
    let home = Path::new(env!("CARGO_MANIFEST_DIR"));
    let pages =
        below(&home.join("../rules")).into_iter().filter(|path| path.extension().is_some_and(|end| end == "md"));
    let examples = pages.map(|page| example(&read(&page)));
    let fixtures = entries(&home.join("../fixtures")).into_iter().flat_map(|folder| {
        let files = below(&folder)
            .into_iter()
            .map(|path| format!("-- {} --\n{}", path.strip_prefix(&folder).unwrap_or(&path).display(), read(&path)));
        let files: Vec<_> = files.collect();
        [vec![files.concat()], files].concat()
    });
    let sample = read(&home.join("samples").join(target).with_extension("txt"));
    let samples = sample.split("\n====\n").map(|sample| format!("{sample}\n"));
    let cases = read(&home.join("../tests/integration/frontend/helm/language.txt"));
    let templates = cases.lines().filter(|line| line.contains("{{") && ["templates", "charts"].contains(&target));
    let samples = samples.chain(templates.map(|line| format!("a: {line}\n")));
    let corpus = home.join("corpus").join(target);
    fs::create_dir_all(&corpus).expect("a folder for the corpus");
    for (number, seed) in examples.chain(fixtures).filter(|seed| is_wanted(seed)).chain(samples).enumerate() {
        fs::write(corpus.join(format!("seed-{number}")), seed).expect("a seed's file");
    }
}

/// The files of a page's example, before its repair.
fn example(page: &str) -> String {
    let file = |fence: &str| {
        let (info, body) = fence.split_once('\n')?;
        let (language, name) = info.split_once(' ').filter(|(_, name)| !name.starts_with("BASE:"))?;
        let is_diff = language == "diff";
        let lines = body.lines().filter(|line| !(is_diff && line.starts_with('+')));
        let lines: Vec<_> = lines.map(|line| line.get(usize::from(is_diff)..).unwrap_or_default()).collect();
        Some(format!("-- {name} --\n{}\n", lines.join("\n")))
    };
    page.split("\n```").skip(1).step_by(2).filter_map(file).collect()
}

fn read(path: &Path) -> String {
    fs::read_to_string(path).unwrap_or_default()
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

fn below(folder: &Path) -> Vec<PathBuf> {
    entries(folder).into_iter().flat_map(|path| if path.is_dir() { below(&path) } else { vec![path] }).collect()
}
