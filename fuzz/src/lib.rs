//! What must hold for any bytes: a reader refuses them or gives something sound, and never panics.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use sbm_core::Partition;
use sbm_io::{GraphReader, Labels, NamedGraph, Output, PointReader, ResultTable};
use tempfile::TempDir;

static FOLDER: LazyLock<TempDir> = LazyLock::new(|| {
    // On one thread the coverage of an input is the same each time.
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap();
    tempfile::tempdir().unwrap()
});

pub fn saved(content: &[u8]) -> PathBuf {
    let path = FOLDER.path().join("input");
    std::fs::write(&path, content).unwrap();
    path
}

/// Whether a count in the file could lawfully declare millions of nodes, which only takes time.
pub fn is_slow(content: &[u8]) -> bool {
    content.split(|byte| !byte.is_ascii_digit()).any(|digits| (5..=8).contains(&digits.len()))
}

pub fn check_graph(reader: GraphReader, path: &Path) -> Option<NamedGraph> {
    let read = reader.read(path).ok()?;
    assert!(read.graph.edge_count() > 0);
    assert_eq!(read.graph.node_count(), read.names.len());
    let nodes = (0..read.names.len() as u32).map(Some);
    assert!(read.names.positions_in(&read.names).into_iter().eq(nodes));
    assert_eq!(read.graph.headings().is_some(), read.reading.directed);
    assert_eq!(read.graph.layers().is_some(), !read.reading.layers.is_empty());
    Some(read)
}

/// What is kept of a graph must read back as a graph of the same size.
pub fn check_graph_and_copy(reader: GraphReader, path: &Path, extension: &str) {
    let Some(read) = check_graph(reader.annotated(true), path) else { return };
    let (groups, copy) =
        (Partition::new(vec![0; read.names.len()]), path.with_extension(extension));
    let table = ResultTable::new(&read.names, &groups).graph(&read.graph);
    let table = table.annotations(read.reading.annotations.as_deref());
    if table.write(Output::create(&copy).unwrap()).is_ok() {
        let again = GraphReader::default().unweighted(true).read(&copy).unwrap();
        assert_eq!(again.names.len(), read.names.len());
        assert!(again.graph.edge_count() >= read.graph.edge_count());
    }
}

pub fn check_points(path: &Path) {
    if let Ok(read) = PointReader::default().read(path) {
        assert_eq!(read.points.dim().0, read.names.len());
        assert!(read.points.to_dense().iter().all(|value| value.is_finite()));
    }
}

/// The nodes of a file of labels must come back unchanged from a result.
pub fn check_labels(path: &Path, extension: &str) {
    let Ok(labels) = Labels::read(path) else { return };
    let (matched, copy) = (labels.matched(labels.names()), path.with_extension(extension));
    assert_eq!(matched.missing, 0);
    let table = ResultTable::new(labels.names(), &matched.partition).class_names(&matched.classes);
    table.write(Output::create(&copy).unwrap()).unwrap();
    let again = Labels::read(&copy).unwrap().matched(labels.names());
    assert_eq!((again.partition, again.classes), (matched.partition, matched.classes));
}
