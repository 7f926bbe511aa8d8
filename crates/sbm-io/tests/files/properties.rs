//! Seeded property tests. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` turn them into a fuzzer.

use std::sync::LazyLock;

use proptest::collection::{btree_set, vec};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use sbm_core::{Partition, UNASSIGNED};
use sbm_io::{GraphReader, Labels, Output, PointReader, ResultTable};

use crate::formats::{NUMBERED, parquet_table, sparse_matrices};
use crate::typed::workbook;
use crate::{npy, read, save};

fn seeded() -> ProptestConfig {
    let given = ProptestConfig::default();
    let rng_seed =
        if given.rng_seed == RngSeed::Random { RngSeed::Fixed(1) } else { given.rng_seed };
    ProptestConfig { rng_seed, failure_persistence: None, ..given }
}

static SAMPLES: LazyLock<Vec<(&str, Vec<u8>)>> = LazyLock::new(samples);

fn samples() -> Vec<(&'static str, Vec<u8>)> {
    let tables = [
        "Title\nsource,target,weight\n\"a,b\",c,1.5\n#c,d,2\n",
        "% sym\n12 345\n6 78\n9 10\n11 12\n13 14\n15 16\n17 18\n",
        "a b {'weight': 2}\nb c {}\n",
        "node\tcommunity\n1\ta\n2\t\n",
        "id;x;y\na;1,5;2\nb;3;4\n",
        "*Vertices 3 1\n1 \"a\"\n2 b\n*Arcslist\n1 2 3\n*Matrix\n1 0\n",
    ];
    let text = NUMBERED.into_iter().chain(tables.map(|table| ("g", table)));
    let binary = sparse_matrices().into_iter().chain([
        parquet_table(),
        workbook(&["from,to\n1,2"]),
        npy("<f4", "2, 2", [0; 16]),
    ]);
    text.map(|(name, text)| (name, text.into())).chain(binary.map(|bytes| ("g", bytes))).collect()
}

/// Text that means something to one of the parsers, or any byte.
fn splinter() -> impl Strategy<Value = Vec<u8>> {
    let words =
        "\n|\r| |\t|,|;|\"|#|%|[|]|<|>|&|*|-|0|1|4294967295|18446744073709551615|1e999|NA||";
    let words: Vec<Vec<u8>> = words.split('|').map(Into::into).collect();
    prop_oneof![3 => select(words), 1 => vec(any::<u8>(), 1)]
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn what_is_written_reads_back(
        names in btree_set("[0-9]{1,3}|[-+=@'#%\" ,;\t\r\n&<>a-cé0-9]{1,6}|NA|node|community", 2..12),
        pairs in vec((any::<Index>(), any::<Index>(), 1e-9..1e9), 0..20),
        labels in vec(prop_oneof![0..3_u32, Just(UNASSIGNED)], 12),
    ) {
        let names: Vec<_> = names.iter().map(|name| format!("\"{}\"", name.replace('"', "\"\""))).collect();
        let chain = names.windows(2).map(|pair| format!("{},{},1\n", pair[0], pair[1]));
        let others = pairs.iter().map(|(u, v, weight)| format!("{},{},{weight}\n", u.get(&names), v.get(&names)));
        let given = read("g.csv", format!("source,target,weight\n{}", chain.chain(others).collect::<String>()));
        prop_assert_eq!(given.names.len(), names.len());
        let partition = Partition::new(labels[..names.len()].to_vec());
        let folder = tempfile::tempdir()?;
        for name in ["r.graphml", "r.gexf", "r.tsv", "r.csv", "r.json", "r.parquet"] {
            let path = folder.path().join(name);
            ResultTable::new(&given.names, &partition).graph(&given.graph).write(Output::create(&path)?)?;
            if name.starts_with("r.g") {
                let again = GraphReader::default().read(&path)?;
                prop_assert_eq!((&again.names, &again.graph), (&given.names, &given.graph), "{}", name);
            } else {
                let matched = Labels::read(&path)?.matched(&given.names);
                let seen = (matched.partition.canonical(), matched.missing, matched.unknown);
                prop_assert_eq!(seen, (partition.canonical(), 0, 0), "{}", name);
            }
        }
    }

    #[test]
    fn a_number_reads_as_the_standard_library_reads_it(numbers in vec("[0-9]{0,9}\\.[0-9]{1,9}", 50)) {
        let read = PointReader::default().read(&save("p", numbers.join("\n")).path)?;
        prop_assert!(read.points.to_dense().into_iter().eq(numbers.iter().map(|text| text.parse::<f64>().unwrap())));
    }

    #[test]
    fn mutated_files_are_read_or_refused(edits in vec((any::<Index>(), 0..4_usize, splinter()), 1..5)) {
        // Inside the pool, small parallel steps need not wake another thread.
        rayon::scope(|_| SAMPLES.iter().for_each(|(name, content)| read_every_way(name, &mutated(content, &edits))));
    }
}

fn mutated(content: &[u8], edits: &[(Index, usize, Vec<u8>)]) -> Vec<u8> {
    let mut content = content.to_vec();
    for (place, len, splinter) in edits {
        let start = place.index(content.len() + 1);
        // Binary formats get past their first checks only if nothing moves.
        let len = if content.contains(&0) { splinter.len() } else { *len };
        content.splice(start..content.len().min(start + len), splinter.iter().copied());
    }
    content
}

fn read_every_way(name: &str, content: &[u8]) {
    let file = save(name, content);
    if let Ok(read) = GraphReader::default().read(&file.path) {
        assert!(read.graph.edge_count() > 0 && read.graph.node_count() == read.names.len());
    }
    if let Ok(read) = PointReader::default().read(&file.path) {
        assert_eq!(read.points.dim().0, read.names.len());
    }
    if let Ok(labels) = Labels::read(&file.path) {
        assert_eq!(labels.matched(labels.names()).missing, 0);
    }
}
