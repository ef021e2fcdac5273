"""From one benchmark of a campaign to its cases and builds."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from benchsweep.campaign.app import CONDA_FILE, App
from benchsweep.campaign.benchmarks import Benchmark, Campaign
from benchsweep.campaign.cases import Build, Case, Scalar, Shape, Tools
from benchsweep.campaign.exclusions import check_rules, is_excluded
from benchsweep.campaign.identity import digest
from benchsweep.campaign.node import BenchmarkError, Node, describe_node
from benchsweep.campaign.shapes import check_shape, expand_shapes
from benchsweep.campaign.site import Site
from benchsweep.campaign.sizes import (
    SizeRequest,
    copies_of,
    grown_size,
    node_bytes,
    parse_size_request,
    resolve_size,
    scaled_rule,
)
from benchsweep.campaign.values import parse_count, parse_text
from benchsweep.common import limits, template
from benchsweep.common.errors import suggest

_COUNTS = {"copies", "nodes", "ranks", "gpus"}
TOO_MANY_RUNS = f"makes more than the limit of {limits.RUNS:,} runs in a campaign; split it"


@dataclass(frozen=True)
class _Variant:
    """The axes that stay the same while the shape varies."""

    precision: str
    backend: str
    node: Node
    tools: Tools
    weak_per: str
    params: dict[str, Scalar | SizeRequest]

    @property
    def scaling(self) -> str:
        return "weak" if self.weak_per else "strong"


def _chosen(given: Sequence[str], known: Sequence[str], key: str, owner: str) -> Sequence[str]:
    for name in given:
        if name not in known:
            raise BenchmarkError(f"{owner} has no {key} '{name}'; {suggest(name, known)}", key)
    return given or known[:1]


def screening_groups(hosts: Sequence[str], size: int) -> list[tuple[str, ...]]:
    """Single nodes, or neighbours in pairs. An odd one out is paired with the first."""
    ring = [*hosts, *hosts[:1]]
    return [tuple(ring[i : i + size]) for i in range(0, len(hosts), size)]


@dataclass(frozen=True)
class Matrix:
    campaign: Campaign
    benchmark: Benchmark
    app: App
    site_name: str
    site: Site
    hosts: Mapping[str, Sequence[str]]  # of the partitions that SLURM has been asked about

    @property
    def repeats(self) -> int:
        return self.benchmark.repeats or self.campaign.repeats

    @property
    def partitions(self) -> Sequence[str]:
        owner = f"site {self.site_name}"
        return _chosen(self.benchmark.partition, list(self.site.partitions), "partition", owner)

    def expand(self) -> Iterator[tuple[Case, Build | None]]:
        self._check_keys()
        for variant in self._variants():
            parallel, node = self._parallel(variant), variant.node
            shapes = []
            candidates = expand_shapes(self.benchmark, parallel, node, variant.backend)
            for i, shape in enumerate(candidates):
                if i > limits.RUNS:
                    raise BenchmarkError(TOO_MANY_RUNS)
                if not self._is_excluded(variant, shape):
                    check_shape(shape, self.benchmark, parallel, node)
                    shapes.append(shape)
            if not shapes:
                continue
            if variant.weak_per == "gpu" and variant.backend != "cuda":
                raise BenchmarkError("'gpu' needs backend: cuda", "weak_per")
            params = self._resolve_params(variant, shapes)
            for shape, screened in itertools.product(shapes, self._screened(node.partition)):
                yield self._case(variant, shape, params, screened)

    def _origin(self, variant: _Variant) -> tuple[str | None, str | None]:
        """Where the app's package comes from: a conda file, or a prefix of the site."""
        package = self.app.file.package
        if package is None:
            return None, None
        if prefix := self.site.toolchains[variant.tools.name].provides.get(package.name):
            return None, prefix
        if CONDA_FILE not in self.app.sources:
            raise BenchmarkError(
                f"there is no envs/{package.name}.yaml, and toolchain '{variant.tools.name}' does "
                f"not say 'provides: {{{package.name}: PREFIX}}'",
                "app",
            )
        return CONDA_FILE, None

    def _parallel(self, variant: _Variant) -> str:
        file = self.app.file
        return (
            self._origin(variant)[0] and file.package and file.package.parallel
        ) or file.parallel

    def _check_keys(self) -> None:
        benchmark, file = self.benchmark, self.app.file
        for name in benchmark.params.keys() - file.params.keys():
            message = f"{self.app.name} has no such parameter; {suggest(name, file.params)}"
            raise BenchmarkError(message, "params", name)
        check_rules(benchmark.exclude, file, self.site)
        if "weak" in benchmark.scaling and not file.size and not file.placeholders & _COUNTS:
            raise BenchmarkError(
                f"{self.app.name} does not say how its problem grows; add a rule such as "
                f"'size: {{param: size, dimensions: 3}}' to {self.app.document.path}, or use "
                "{copies} in its command",
                "scaling",
            )
        if (benchmark.allocations or self.campaign.allocations) > self.repeats:
            raise BenchmarkError(f"cannot exceed the {self.repeats} repeats", "allocations")
        if benchmark.screened_nodes and self.site.scheduler == "local":
            key = "each_node" if benchmark.each_node else "each_pair"
            raise BenchmarkError("needs a site with scheduler: slurm", key)

    def _param_values(self, name: str) -> list[Scalar | SizeRequest]:
        file = self.app.file
        parameter = file.params[name]
        given: Any = self.benchmark.params.get(name, parameter.default)
        if given is None:
            raise BenchmarkError(f"{self.app.name} needs a value for it", "params", name)
        try:
            values: list[Scalar | SizeRequest] = []
            for value in given if isinstance(given, list) else [given]:
                if not isinstance(value, dict):
                    values.append(parameter.check(value))
                elif file.size and file.size.param == name:
                    values.append(parse_size_request(value))
                else:
                    raise ValueError(
                        f"can follow the machine only by a size rule in {self.app.document.path}"
                    )
        except ValueError as error:
            raise BenchmarkError(str(error), "params", name) from None
        return values

    def _variants(self) -> Iterator[_Variant]:
        benchmark, file, name = self.benchmark, self.app.file, self.app.name
        precisions = file.precisions
        if not precisions and "precision" in file.placeholders:
            precisions = benchmark.precision
            if not precisions:
                raise BenchmarkError(f"{name} needs a value for it", "precision")
        toolchains = self.site.toolchains
        axes: list[Sequence[Any]] = [
            _chosen(benchmark.precision, precisions, "precision", name) or [""],
            _chosen(benchmark.backend, file.backends, "backend", name),
            [describe_node(self.site, each) for each in self.partitions],
            [
                toolchains[each].frozen(each)
                for each in _chosen(
                    benchmark.toolchain, list(toolchains), "toolchain", f"site {self.site_name}"
                )
            ],
            [
                unit
                for scaling in benchmark.scaling
                for unit in (benchmark.weak_per if scaling == "weak" else [""])
            ],
            *map(self._param_values, file.params),
        ]
        runs_each = 1 if benchmark.exclude else self.repeats
        if math.prod(map(len, axes)) * runs_each > limits.RUNS:
            raise BenchmarkError(TOO_MANY_RUNS)
        for precision, backend, node, tools, weak_per, *values in itertools.product(*axes):
            params = dict(zip(file.params, values, strict=True))
            yield _Variant(precision, backend, node, tools, weak_per, params)

    def _is_excluded(self, variant: _Variant, shape: Shape) -> bool:
        if not self.benchmark.exclude:
            return False
        axes = variant.params | vars(variant) | vars(shape)
        axes |= {"partition": variant.node.partition, "toolchain": variant.tools.name}
        axes |= {"layout": f"{shape.ranks_per_node}x{shape.threads}", "gpus": shape.gpus}
        axes |= {"scaling": variant.scaling}
        return is_excluded(self.benchmark.exclude, axes)

    def _resolve_params(self, variant: _Variant, shapes: Sequence[Shape]) -> dict[str, Scalar]:
        file = self.app.file
        params = {}
        for name, value in variant.params.items():
            if not isinstance(value, SizeRequest):
                params[name] = value
                continue
            assert file.size is not None
            try:
                size = resolve_size(
                    value,
                    scaled_rule(file.size, variant.params),
                    variant.precision,
                    variant.node,
                    shapes,
                    variant.weak_per,
                )
                params[name] = file.params[name].check(parse_count(size))
            except ValueError as error:
                raise BenchmarkError(f"cannot be fitted: {error}", "params", name) from None
        return params

    def _screened(self, partition: str) -> list[tuple[str, ...]]:
        size = self.benchmark.screened_nodes
        if not size:
            return [()]
        declared = self.site.partitions[partition]
        listed = self.benchmark.nodelist or declared.nodelist or self.hosts.get(partition)
        if listed is None:
            return []
        hosts = [host for host in listed if host not in declared.exclude]
        if len(hosts) < size:
            raise BenchmarkError(f"partition '{partition}' leaves too few nodes", "nodelist")
        return screening_groups(hosts, size)

    def _placeholders(
        self, variant: _Variant, shape: Shape, params: dict[str, Scalar]
    ) -> dict[str, str]:
        file = self.app.file
        copies = copies_of(shape, variant.weak_per)
        values: dict[str, object] = {**vars(shape), **params}
        values |= {"precision": variant.precision, "backend": variant.backend}
        values |= {"ranks": shape.ranks, "gpus": shape.gpus, "copies": copies}
        values["mpi"] = shape.ranks > 1
        if file.size and variant.weak_per and "copies" not in file.placeholders:
            size = params[file.size.param]
            if not isinstance(size, int):
                raise BenchmarkError("must be a whole number to grow", "params", file.size.param)
            values[file.size.param] = grown_size(file.size, size, copies)
        return {name: parse_text(values[name]) for name in file.placeholders}

    def _case(
        self, variant: _Variant, shape: Shape, params: dict[str, Scalar], screened: tuple[str, ...]
    ) -> tuple[Case, Build | None]:
        app, benchmark, partition = self.app, self.benchmark, variant.node.partition
        values = self._placeholders(variant, shape, params)
        build = None
        if app.file.build:
            commands = tuple(template.fill(line, values) for line in app.file.build)
            recipe = (app.definition, variant.backend, partition, variant.tools, commands)
            origin = self._origin(variant)
            precision = variant.precision if "{precision}" in "".join(app.file.build) else ""
            words = [
                app.name,
                precision,
                digest(self.site_name, self.site.build_on, *recipe, *origin),
            ]
            name = "-".join(filter(None, words))
            build = Build(name, app.name, *recipe, app.file.build_time_limit, *origin)
        declared: dict[str, Any] = {
            "app": app.name,
            "definition": app.definition,
            "precision": variant.precision,
            "backend": variant.backend,
            "site": self.site_name,
            "partition": partition,
            "tools": variant.tools,
            "shape": shape,
            "scaling": variant.scaling,
            "weak_per": variant.weak_per,
            "params": params,
            "screened": screened,
            "build": build and build.id,
            "command": template.fill(app.file.run, values),
        }
        footprint = None
        if rule := app.file.size:
            size = params[rule.param]
            footprint = node_bytes(
                scaled_rule(rule, params), size, variant.precision, shape, variant.weak_per
            )
        case = Case(
            digest(declared),
            **declared,
            executable=app.file.executable and template.fill(app.file.executable, values),
            time_limit_s=benchmark.time_limit or self.campaign.time_limit,
            repeats=self.repeats,
            allocations=benchmark.allocations or self.campaign.allocations,
            node_bytes=footprint,
        )
        return case, build
