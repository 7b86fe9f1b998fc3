//! The SQLite file: opening it safely, and reading and writing whole results.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use metakin_core::data::TaskKind;
use rusqlite::{Connection, OpenFlags, OptionalExtension, Transaction, TransactionBehavior, params};

use crate::{Dataset, Error, Kind, Recipe, Record, Result};

/// The version of the stored format that this release writes.
pub const FORMAT: i64 = 1;

/// "mtkn", in the file's header.
const APPLICATION_ID: i64 = 0x6d74_6b6e;

/// How long to wait for another process that is writing.
const PATIENCE: Duration = Duration::from_secs(60);

/// For each kind of task.
static SHIPPED: [&[u8]; 2] =
    [include_bytes!("../shipped.sqlite"), include_bytes!("../shipped-regression.sqlite")];

/// The trials of the `tuned` learners, on both kinds.
static TUNED: &[u8] = include_bytes!("../tuned.sqlite");

/// An open knowledge base. Each change is one transaction, so the file is whole whenever a process stops.
#[derive(Debug)]
pub struct KnowledgeBase {
    connection: Connection,
    /// The file's path; `None` for the shipped one.
    path: Option<String>,
}

impl KnowledgeBase {
    /// The knowledge base of classification inside the library. It cannot be changed.
    pub fn shipped() -> Result<Self> {
        Self::shipped_for(TaskKind::Classification)
    }

    /// The knowledge base inside the library for this kind of task. It cannot be changed.
    pub fn shipped_for(kind: TaskKind) -> Result<Self> {
        Self::of_bytes(SHIPPED[kind as usize])
    }

    /// The knowledge base inside the library that has the trials of the `tuned` learners. It cannot be changed.
    pub fn shipped_trials() -> Result<Self> {
        Self::of_bytes(TUNED)
    }

    fn of_bytes(bytes: &'static [u8]) -> Result<Self> {
        let open = || {
            let mut connection = Connection::open_in_memory()?;
            connection.deserialize_bytes(rusqlite::MAIN_DB, bytes)?;
            Ok(connection)
        };
        Ok(Self { connection: open().map_err(|error| Error::from_sqlite("shipped", &error))?, path: None })
    }

    /// Opens an existing file.
    pub fn open(path: &Path) -> Result<Self> {
        if !path.exists() {
            return Err(Error::Absent { path: path.display().to_string() });
        }
        Self::connect(path, OpenFlags::empty())?.checked()
    }

    /// Opens a file, or makes an empty knowledge base if there is none.
    pub fn open_or_create(path: &Path) -> Result<Self> {
        // SQLite takes a file of one byte for an empty database, and would write over it.
        let has_one_byte = |path: &Path| path.metadata().is_ok_and(|metadata| metadata.len() == 1);
        let mut knowledge = Self::connect(path, OpenFlags::SQLITE_OPEN_CREATE)?;
        if !has_one_byte(path) && knowledge.read(|connection| pragma(connection, "page_count"))? == 0 {
            knowledge.write(|transaction| {
                // Another process may have got here first.
                if pragma(transaction, "application_id")? == 0 {
                    transaction.execute_batch(include_str!("schema.sql"))?;
                    transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
                    transaction.pragma_update(None, "user_version", FORMAT)?;
                }
                Ok(())
            })?;
        }
        knowledge.checked()
    }

    fn connect(path: &Path, flags: OpenFlags) -> Result<Self> {
        let name = path.display().to_string();
        // Under its bare name, SQLite would take `:memory:` for no file at all.
        let file = Path::new(".").join(path);
        // Read-write even to read, so that SQLite can roll back what a killed writer left half done.
        let open = || {
            let connection = Connection::open_with_flags(file, flags | OpenFlags::SQLITE_OPEN_READ_WRITE)?;
            connection.busy_timeout(PATIENCE)?;
            connection.pragma_update(None, "foreign_keys", true)?;
            Ok(connection)
        };
        Ok(Self { connection: open().map_err(|error| Error::from_sqlite(&name, &error))?, path: Some(name) })
    }

    fn checked(self) -> Result<Self> {
        let path = self.name().to_owned();
        if self.read(|connection| pragma(connection, "application_id"))? != APPLICATION_ID {
            return Err(Error::Foreign { path });
        }
        let format = self.read(|connection| pragma(connection, "user_version"))?;
        if format > FORMAT {
            return Err(Error::Newer { path, format });
        }
        let whole_pages =
            std::fs::metadata(&path).map_or(true, |metadata| metadata.len().is_multiple_of(512));
        match self.read(|connection| {
            connection.query_row("PRAGMA quick_check(1)", [], |row| row.get::<_, String>(0))
        })? {
            detail if detail != "ok" => Err(Error::Damaged { path, detail: detail.replace('\n', " ") }),
            _ if !whole_pages => {
                Err(Error::Damaged { path, detail: "its last page is incomplete".to_owned() })
            }
            _ => Ok(self),
        }
    }

    /// The file's path; `None` for the shipped knowledge base.
    pub fn path(&self) -> Option<&str> {
        self.path.as_deref()
    }

    pub(crate) fn name(&self) -> &str {
        self.path().unwrap_or("shipped")
    }

    fn read<T>(&self, query: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        query(&self.connection).map_err(|error| Error::from_sqlite(self.name(), &error))
    }

    fn write<T>(&mut self, change: impl FnOnce(&Transaction<'_>) -> rusqlite::Result<T>) -> Result<T> {
        let run = |connection: &mut Connection| {
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let value = change(&transaction)?;
            transaction.commit().map(|()| value)
        };
        run(&mut self.connection).map_err(|error| Error::from_sqlite(self.name(), &error))
    }

    /// The datasets, by name.
    pub fn datasets(&self) -> Result<Vec<Dataset>> {
        let query = "SELECT name, family, source, fingerprint, n_rows, n_columns, n_classes FROM datasets \
         ORDER BY name";
        let dataset = |row: &rusqlite::Row<'_>| {
            let (name, family, source, fingerprint, rows, columns, classes) = row.try_into()?;
            Ok(Dataset { name, family, source, fingerprint, rows, columns, classes })
        };
        self.read(|connection| connection.prepare(query)?.query_map([], dataset)?.collect())
    }

    pub(crate) fn datasets_by_name(&self) -> Result<BTreeMap<String, Dataset>> {
        Ok(self.datasets()?.into_iter().map(|dataset| (dataset.name.clone(), dataset)).collect())
    }

    /// Each portfolio's learners.
    pub fn portfolios(&self) -> Result<BTreeMap<String, Vec<String>>> {
        self.read(|connection| {
            let mut portfolios = BTreeMap::<String, Vec<String>>::new();
            let mut statement =
                connection.prepare("SELECT name, learner FROM portfolios ORDER BY name, position")?;
            for row in statement.query_map([], |row| row.try_into())? {
                let (name, learner) = row?;
                portfolios.entry(name).or_default().push(learner);
            }
            Ok(portfolios)
        })
    }

    /// Each dataset's profile and scores, by the dataset's name and in the order of their recipes.
    pub fn records(&self) -> Result<BTreeMap<String, Vec<Record>>> {
        self.read_records(&[Kind::Profile, Kind::Scores], None)
    }

    /// Each dataset's results of every kind.
    pub(crate) fn all_records(&self) -> Result<BTreeMap<String, Vec<Record>>> {
        self.read_records(Kind::ALL, None)
    }

    /// The results of these kinds, on one kind of task or on both.
    pub(crate) fn read_records(
        &self,
        kinds: &[Kind],
        task: Option<TaskKind>,
    ) -> Result<BTreeMap<String, Vec<Record>>> {
        let query = "SELECT datasets.name, recipe, numbers, failure, fit_seconds FROM results JOIN datasets ON id = dataset \
         WHERE recipe NOT IN (SELECT id FROM recipes WHERE NOT instr(?, kind)) AND (n_classes IS NULL) IS NOT ?";
        let kinds = String::from_iter(kinds.iter().map(|kind| kind.name()));
        self.read(|connection| {
            // One snapshot, in case another process is learning.
            let snapshot = connection.unchecked_transaction()?;
            let recipes = recipes(&snapshot)?;
            let mut records = BTreeMap::<String, Vec<Record>>::new();
            let mut statement = snapshot.prepare(query)?;
            let mut rows = statement.query(params![kinds, task.map(|task| task != TaskKind::Regression)])?;
            while let Some(row) = rows.next()? {
                let recipe =
                    recipes.get(&row.get(1)?).ok_or_else(|| malformed("a result has no recipe"))?.clone();
                let numbers = recipe.kind.decode(row.get_ref(2)?.as_blob()?, recipe.keys.len());
                let numbers = numbers.ok_or_else(|| malformed("a result is cut short"))?;
                let record = Record { recipe, numbers, failure: row.get(3)?, fit_seconds: row.get(4)? };
                records.entry(row.get(0)?).or_default().push(record);
            }
            records.values_mut().for_each(|records| records.sort_by(|a, b| a.recipe.cmp(&b.recipe)));
            Ok(records)
        })
    }

    /// Declares a portfolio's learners, in place of any earlier list.
    pub fn set_portfolio(&mut self, name: &str, learners: &[impl AsRef<str>]) -> Result<()> {
        if self
            .portfolios()?
            .get(name)
            .is_some_and(|stored| stored.iter().eq(learners.iter().map(AsRef::as_ref)))
        {
            return Ok(());
        }
        self.write(|transaction| put_portfolio(transaction, name, learners))
    }

    /// Stores a dataset and results of it, each in place of any of the same kind and name. If the dataset's
    /// content has changed, all its earlier results go.
    pub fn put(&mut self, dataset: &Dataset, records: &[Record]) -> Result<()> {
        self.put_all([(dataset, records)], &BTreeMap::new())
    }

    /// Stores the results of several datasets, with their portfolios: all of them, or none.
    pub(crate) fn put_all<'a>(
        &mut self,
        entries: impl IntoIterator<Item = (&'a Dataset, &'a [Record])>,
        portfolios: &BTreeMap<String, Vec<String>>,
    ) -> Result<()> {
        self.write(|transaction| {
            portfolios.iter().try_for_each(|(name, learners)| put_portfolio(transaction, name, learners))?;
            for (dataset, records) in entries {
                let id = put_dataset(transaction, dataset)?;
                records.iter().try_for_each(|record| put_record(transaction, id, record))?;
            }
            Ok(())
        })
    }

    /// Removes these datasets and their results: all of them, or none if a name is unknown.
    pub fn remove(&mut self, names: &[String]) -> Result<()> {
        let known = self.datasets()?;
        if let Some(name) = names.iter().find(|name| known.iter().all(|dataset| dataset.name != **name)) {
            return Err(metakin_core::base::Error::unknown(
                "dataset",
                name,
                known.iter().map(|dataset| &*dataset.name),
            )
            .into());
        }
        self.write(|transaction| {
            names.iter().try_for_each(|name| {
                transaction.execute("DELETE FROM datasets WHERE name = ?", [name]).map(drop)
            })
        })
    }

    /// Forgets recipes that no result has, and gives free space back.
    pub fn compact(&mut self) -> Result<()> {
        self.write(|transaction| {
            transaction.execute("DELETE FROM recipes WHERE id NOT IN (SELECT recipe FROM results)", [])
        })?;
        self.read(|connection| {
            // Results of a few kilobytes leave small pages half empty, which matters once there are many.
            if pragma(connection, "page_count")? > 256 {
                connection.pragma_update(None, "page_size", 16_384)?;
            }
            connection.execute_batch("VACUUM")
        })
    }
}

fn pragma(connection: &Connection, name: &str) -> rusqlite::Result<i64> {
    connection.pragma_query_value(None, name, |row| row.get(0))
}

fn malformed(problem: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> rusqlite::Error {
    rusqlite::Error::ToSqlConversionFailure(problem.into())
}

fn recipes(connection: &Connection) -> rusqlite::Result<BTreeMap<i64, Arc<Recipe>>> {
    let recipe = |row: &rusqlite::Row<'_>| {
        let (id, kind, name, revision, settings, keys): (i64, String, _, _, _, String) = row.try_into()?;
        let (kind, keys) =
            (kind.parse().map_err(malformed)?, serde_json::from_str(&keys).map_err(malformed)?);
        Ok((id, Arc::new(Recipe { kind, name, revision, settings, keys })))
    };
    connection
        .prepare("SELECT id, kind, name, revision, settings, keys FROM recipes")?
        .query_map([], recipe)?
        .collect()
}

fn put_portfolio(
    transaction: &Transaction<'_>,
    name: &str,
    learners: &[impl AsRef<str>],
) -> rusqlite::Result<()> {
    transaction.execute("DELETE FROM portfolios WHERE name = ?", [name])?;
    for (position, learner) in (0u32..).zip(learners) {
        transaction
            .execute("INSERT INTO portfolios VALUES (?, ?, ?)", params![name, position, learner.as_ref()])?;
    }
    Ok(())
}

fn put_dataset(transaction: &Transaction<'_>, dataset: &Dataset) -> rusqlite::Result<i64> {
    let Dataset { name, family, source, fingerprint, rows, columns, classes } = dataset;
    transaction.execute("DELETE FROM datasets WHERE name = ? AND fingerprint != ?", [name, fingerprint])?;
    transaction.query_row(
        "INSERT INTO datasets VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)
         ON CONFLICT (name) DO UPDATE SET family = excluded.family, source = excluded.source RETURNING id",
        params![name, family, source, fingerprint, rows, columns, classes],
        |row| row.get(0),
    )
}

fn put_record(transaction: &Transaction<'_>, dataset: i64, record: &Record) -> rusqlite::Result<()> {
    let Recipe { kind, name, revision, settings, keys } = &*record.recipe;
    let keys = serde_json::to_string(keys).map_err(malformed)?;
    let recipe = params![kind.name(), name, revision, settings, keys];
    let id_from = |sql| transaction.prepare_cached(sql)?.query_row(recipe, |row| row.get::<_, i64>(0));
    let known =
        id_from("SELECT id FROM recipes WHERE (kind, name, revision, settings, keys) = (?, ?, ?, ?, ?)")
            .optional()?;
    let id =
        known.map_or_else(|| id_from("INSERT INTO recipes VALUES (NULL, ?, ?, ?, ?, ?) RETURNING id"), Ok)?;
    transaction
        .prepare_cached(
            "DELETE FROM results WHERE dataset = ? \
             AND recipe IN (SELECT id FROM recipes WHERE (kind, name) = (?, ?))",
        )?
        .execute(params![dataset, kind.name(), name])?;
    let result = params![dataset, id, kind.encode(&record.numbers), record.failure, record.fit_seconds];
    transaction.prepare_cached("INSERT INTO results VALUES (?, ?, ?, ?, ?)")?.execute(result).map(drop)
}
