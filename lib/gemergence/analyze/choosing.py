"""Which measure the options and the file call for, and whether every option suits it."""

import argparse
from collections.abc import Iterator, Sequence

from gemergence.analyze import catalogue, options
from gemergence.analyze.catalogue import MACRO, MEASURES, Measure
from gemergence.analyze.options import Option, given
from gemergence.errors import DataError


def choose(args: argparse.Namespace, has_tracks: bool) -> Measure:
    """The measure that is asked for. Options that it lacks or has no use for are refused."""
    name = args.measure or _default_name(args, has_tracks)
    measure = next(measure for measure in MEASURES if measure.name == name)
    present = [
        o for o in catalogue.QUESTIONS + catalogue.SETTINGS if vars(args)[o.name] is not None
    ]
    if args.origin:  # The macro is then the agents' centre of mass.
        if MACRO not in measure.needs:
            raise DataError(f"--origin doesn't apply to {name}. Leave it out")
        present.append(MACRO)
    elif args.surrogates is not None:
        present.append(options.SURROGATES)
    for option in present:
        if option not in measure.options:
            raise DataError(
                f"{option.flag} doesn't apply to {name}. Leave it out, or set --measure to one "
                f"that takes it: {', '.join(taking(option))}"
            )
    for option in measure.needs:
        if option not in present and not (option is MACRO and has_tracks):  # Tracks get advice.
            raise DataError(f"The measure {name} needs {option.flag}")
    if options.SURROGATES in present and catalogue.TEST in measure.options:
        _check_that_surrogates_are_drawn(args)
    _check_the_extras(args, measure)
    return measure


def taking(option: Option) -> list[str]:
    """The names of the measures that take an option."""
    return [measure.name for measure in MEASURES if option in measure.options]


def asks_for_tracks(args: argparse.Namespace) -> bool:
    """Whether the options alone show that the file must hold tracked agents."""
    return bool(args.origin) or any(m.takes_tracks and m.name == args.measure for m in MEASURES)


def _default_name(args: argparse.Namespace, has_tracks: bool) -> str:
    """The first measure that something calls for."""
    calls_for = {
        "spectrogram": args.size,
        "band": args.band,
        "find-macro": args.dimension,
        "emergence": args.origin or (args.macro and not has_tracks),
        "causality": args.source,
        "autonomy": args.target,
        "group-emergence": has_tracks and not args.groups and args.conditional is None,
    }
    return next((name for name, reason in calls_for.items() if reason), "granger")


def _check_that_surrogates_are_drawn(args: argparse.Namespace) -> None:
    if args.estimator not in catalogue.MODEL_FREE:
        raise DataError(
            "A regression's test needs no --surrogates. Leave that out, or add --estimator knn"
        )


def _check_the_extras(args: argparse.Namespace, measure: Measure) -> None:
    """Refuse an interval, a table of sensitivity or a pairing that can't be made."""
    if args.paired and not args.against:
        raise DataError("--paired needs a second set of files. Give them with --against")
    if args.against and not measure.can_be_compared:
        raise DataError(f"--against doesn't apply to {measure.name}. Run it on each file alone")
    if args.against and args.correction:
        raise DataError("A comparison has a correction of its own, so leave out --correction")
    for extra in ("interval", "sensitivity"):
        if vars(args)[extra] and (args.against or not measure.can_be_repeated):
            what = "a comparison" if args.against else measure.name
            raise DataError(f"--{extra} doesn't apply to {what}. Leave it out")
    if args.sensitivity and not (args.target or MACRO in measure.needs):
        raise DataError(
            "--sensitivity is for a single value. Choose one with --source and --target"
        )


def groups(words: Sequence[str]) -> Iterator[tuple[str, str]]:
    """The name and the members of each group in the words of --groups."""
    seen = set()
    for word in words:
        name, _, members = word.partition("=")
        if not name or not members or name in seen:
            raise DataError(
                f"Give each group a name of its own and its columns, as in --groups left=a,b "
                f"right=c,d, and not as {word!r}"
            )
        seen.add(name)
        yield name, members


def columns_named(args: argparse.Namespace) -> list[str]:
    """The columns that a measure's options name, apart from the angles."""
    # With groups, a source or a target is a group.
    roles = given(args, [catalogue.COVARIATES, *([] if args.groups else catalogue.ROLES)])
    named = [word for words in roles.values() for word in words]
    if not args.columns:  # If these aren't columns, the file may be one of tracks.
        named = [word for word in named if word not in catalogue.GROUP_MACROS]
    return named + [members for _, members in groups(args.groups or [])]
