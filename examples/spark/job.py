"""Exports a directory of recordings to a dataset as Spark tasks, then sums its functions by label in Spark SQL.

A directory named KEY=VALUE labels the recordings under it, as in RECORDINGS/version=1.4/web-7.data.
Every worker must see both directories at the same paths, and be able to run perfloom.
"""

import argparse
import json
import os
import shlex
import subprocess
from pathlib import Path

from pyspark.sql import SparkSession

SUFFIXES = (".data", ".perfloom", ".pb.gz", ".pprof", ".folded", ".cpuprofile")

TOP_FUNCTIONS = """
SELECT try_element_at(r.labels, :label) AS label, c.event, f.name, f.binary, f.file,
       sum(c.self) AS self, sum(c.total) AS total
FROM function_costs c JOIN recordings r ON r.id = c.recording JOIN functions f ON f.id = c.function_id
GROUP BY ALL ORDER BY self DESC, total DESC, name
"""


def export_recording(perfloom: list[str], root: Path, path: Path, dataset: Path) -> None:
    """A task may run twice, or be killed: an export is atomic, and a repeated one adds nothing."""
    labels = [f"--label={name}" for name in path.relative_to(root).parts[:-1] if "=" in name]
    subprocess.run([*perfloom, "export", str(path), "--dataset", str(dataset), *labels], check=True)


def create_views(spark: SparkSession, dataset: Path) -> None:
    """A recording's rows count only from the greatest segment that holds it."""

    def read_table(name: str):
        return spark.read.option("pathGlobFilter", f"{name}.parquet").parquet(str(dataset / "v1"))

    # Read first, so that it names no segment that the other tables' listings lack.
    owners = spark.sql(
        "SELECT id AS recording, owner.* FROM (SELECT id, max(struct(segment, date)) AS owner FROM {t} GROUP BY id)",
        t=read_table("recordings"),
    )
    for name, key in [("recordings", "id"), ("function_costs", "recording"), ("stacks", "recording")]:
        owned = read_table(name).join(owners.withColumnRenamed("recording", key), [key, "segment", "date"], "semi")
        owned.drop("segment", "date").createOrReplaceTempView(name)
    read_table("functions").drop("segment", "date").dropDuplicates(["id"]).createOrReplaceTempView("functions")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recordings", type=lambda text: Path(text).resolve())
    parser.add_argument("dataset", type=lambda text: Path(text).resolve())
    parser.add_argument("--label", default="version", help="the label to group by")
    parser.add_argument("--json", type=Path, help="write every row to this file")
    options = parser.parse_args()
    root, dataset = options.recordings, options.dataset
    perfloom = shlex.split(os.environ.get("PERFLOOM", "perfloom"))
    paths = sorted(path for path in root.rglob("*") if path.name.endswith(SUFFIXES))
    if not paths:
        parser.error(f"{root} holds no file whose name ends in one of {', '.join(SUFFIXES)}")

    spark = SparkSession.builder.appName("perfloom").getOrCreate()
    tasks = spark.sparkContext.parallelize(paths, min(len(paths), 10_000))
    tasks.foreach(lambda path: export_recording(perfloom, root, path, dataset))

    create_views(spark, dataset)
    functions = spark.sql(TOP_FUNCTIONS, args={"label": options.label})
    if options.json:
        options.json.write_text(json.dumps([row.asDict() for row in functions.collect()]))
    else:
        functions.show(20, truncate=60)
    spark.stop()


if __name__ == "__main__":
    main()
