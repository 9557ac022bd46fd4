"""The kernels against `gemergence.reference.geb`, and against a plain world built round it."""

import json
import math
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from gemergence.models import geb
from gemergence.reference import geb as reference

LINES = (Path(__file__).parents[1] / "reference" / "geb_development.jsonl").read_text()
REFERENCE = [json.loads(line) for line in LINES.splitlines()]
EVOLVED = [case["genotype"] for case in REFERENCE]


class Brain(reference.Network):
    """The reference network, with the rules and the age that drive its development."""

    def __init__(self, genotype, constants):
        super().__init__()
        self.constants, self.steps = constants, 0
        self.rules = reference.decode(genotype, constants.overlap_filter)

    def develop(self):
        self.steps += 1
        if self.steps <= self.constants.development_steps:
            reference.develop(self, self.rules, self.constants.max_nodes)

    def of_kind(self, kind):
        return [node for node in self.nodes if node.kind == kind]

    def matrix(self, excites):
        return [[(a, b, excites) in self.links for b in self.nodes] for a in self.nodes]


@dataclass(eq=False)
class Creature:
    id: int
    genotype: str
    x: int
    y: int
    heading: int
    brain: Brain
    parents: tuple = ()
    actions: list = field(default_factory=lambda: [0] * 5)


def forward(heading):
    angle = math.radians(heading)
    return int(round(64 * math.sin(angle), 9)), int(round(-64 * math.cos(angle), 9))


class LiteralWorld:
    """Starts as a copy of a new world, and draws the same random numbers in the same order."""

    def __init__(self, world):
        self.constants, self.size = world.parameters, world.parameters.size
        self.random = int(np.random.SeedSequence(world.seed).generate_state(1, np.uint64)[0])
        self.cells, self.next_id = {}, world.population
        for agent in map(world.agent, world.agents().index):
            x, y = (int(64 * value) for value in agent.position)
            brain = Brain(agent.genotype, self.constants)
            self.cells[self.cell(x, y)] = Creature(
                agent.id, agent.genotype, x, y, agent.heading, brain
            )

    def draw(self, count):
        self.random = mixed = (self.random + 0x9E3779B97F4A7C15) % 2**64
        mixed = (mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EB % 2**64
        return (mixed >> 32) * count >> 32

    def cell(self, x, y):
        return y // 64 % self.size, x // 64 % self.size

    def ahead(self, start, heading):
        x, y = start.x, start.y
        while self.cell(x, y) == self.cell(start.x, start.y):
            x, y = x + forward(heading)[0], y + forward(heading)[1]
        return self.cell(x, y)

    def living(self):
        return [self.cells[cell] for cell in sorted(self.cells)]

    def step(self):
        queue = self.living()
        for index in range(1, len(queue)):
            other = self.draw(index + 1)
            queue[index], queue[other] = queue[other], queue[index]
        for me in queue:
            if me in self.cells.values():
                self.sense(me)
                me.brain.develop()
                self.think(me.brain)
                self.act(me)

    def sense(self, me):
        def short(difference, period):
            return min(difference, difference - period, difference + period, key=abs)

        for node in me.brain.of_kind("input"):
            node.sensed = 0
            for (row, column), other in self.cells.items():
                apart = (row - me.y // 64, column - me.x // 64)
                if (
                    other is me
                    or max(abs(short(d, self.size)) for d in apart) > self.constants.radius
                ):
                    continue
                dx, dy = (short(d, 64 * self.size) for d in (other.x - me.x, other.y - me.y))
                sine, cosine = forward(me.heading)[0], -forward(me.heading)[1]
                if (dx * cosine + dy * sine > 0) == (node.character[0] == "1"):
                    weight = self.constants.sensing_gain // math.isqrt(dx * dx + dy * dy)
                    for source in other.brain.of_kind("output"):
                        if source.character.startswith(node.character[1:]):
                            node.sensed += weight * source.output // 64

    def think(self, brain):
        draws = [divmod(self.draw(2 * self.constants.noise), 2) for _ in brain.nodes]
        noise = [-size if negative else size for size, negative in draws]
        reference.update_neurons(brain, noise, self.constants.slope, self.constants.veto_threshold)

    def act(self, me):
        me.actions = []
        for prefix in self.constants.action_characters:
            wired = [n.output for n in me.brain.of_kind("output") if n.character.startswith(prefix)]
            noise = self.draw(self.constants.idle_noise)
            me.actions.append(min(1024, sum(wired)) if wired else noise)
        reproduce, kill, anticlockwise, clockwise, move = me.actions
        front, constants = self.ahead(me, me.heading), self.constants
        if reproduce > constants.action_threshold and front in self.cells:
            self.reproduce(me, self.cells[front])
        if kill > constants.action_threshold and len(self.cells) > constants.protected_population:
            self.cells.pop(front, None)
        me.heading -= constants.max_turn * anticlockwise // 1024
        me.heading = (me.heading + constants.max_turn * clockwise // 1024) % 360
        dx, dy = (int(constants.max_speed * move // 1024 * c / 64) for c in forward(me.heading))
        x, y = (me.x + dx) % (64 * self.size), (me.y + dy) % (64 * self.size)
        if self.cells.get(self.cell(x, y), me) is me:
            del self.cells[self.cell(me.x, me.y)]
            me.x, me.y, self.cells[self.cell(x, y)] = x, y, me

    def reproduce(self, me, mate):
        row, column = self.ahead(mate, me.heading)
        x, y = 64 * column + 32, 64 * row + 32
        if (row, column) in self.cells:
            if mate.actions[1] > self.constants.action_threshold:
                return
            x, y = mate.x, mate.y
        first, second = (
            (mate.genotype, me.genotype) if self.draw(2) else (me.genotype, mate.genotype)
        )
        cut = self.draw(len(first) + 1)
        resume = cut + self.constants.cut_offset * (1 if self.draw(2) else -1)
        bits = list(first[:cut] + second[max(0, min(resume, len(second) - 1)) :])
        for _ in range(self.constants.mutations):
            flipped = self.draw(len(bits))
            bits[flipped] = "10"[int(bits[flipped])]
        genotype = "".join(bits)
        brain = Brain(genotype, self.constants)
        child = Creature(self.next_id, genotype, x, y, self.draw(360), brain, (me.id, mate.id))
        self.cells[self.cell(x, y)] = child
        self.next_id += 1
        self.sense(child)
        for _ in range(self.constants.newborn_updates):
            self.think(brain)


def assert_same_network(network, brain):
    assert network.characters == [node.character for node in brain.nodes]
    assert network.kinds == [node.kind for node in brain.nodes]
    assert network.excitatory.tolist() == brain.matrix(True)
    assert network.inhibitory.tolist() == brain.matrix(False)


@pytest.mark.parametrize("case", REFERENCE, ids=range(len(REFERENCE)))
def test_reference_genotypes_grow_the_reference_networks(case):
    for decode in (geb.decode, reference.decode):
        assert [rule.offset for rule in decode(case["genotype"])] == case["kept_rule_offsets"]
    for expected in case["networks"]:
        network = geb.develop(case["genotype"], steps=expected["steps"])
        assert (network.characters, network.kinds) == (expected["characters"], expected["kinds"])
        assert np.argwhere(network.excitatory).tolist() == expected["excitatory"]
        assert np.argwhere(network.inhibitory).tolist() == expected["inhibitory"]


def test_the_papers_example_holds_its_two_printed_rules():
    rules = geb.decode("111011001011100000", reading="literal")
    assert [str(rule) for rule in rules] == ["any -> 1, 0; 011100", "1 -> 0, 1; 100000"]


def test_the_shortest_rule_has_eleven_bits():
    assert len(geb.decode("11111000000")) == 1
    assert not any(reference.decode(f"{number:010b}") for number in range(2**10))


def test_the_literal_noise_on_actions_has_the_range_of_a_resting_neuron():
    world, resting = geb.World.arena(["0"], reading="literal"), []
    for _ in range(100):
        world.run(1)
        resting.append(world.agent(0).outputs[2])
    constants = world.parameters
    loudest = (constants.noise - 1) * constants.slope // 1024
    assert 0.9 * loudest < max(resting) <= loudest == world.record(3000)["move"].max()


def segment(character):
    return "".join("0" + bit for bit in character) + "1"


def written(predecessor, replacement, new, links="000000"):
    return "11" + segment(predecessor) + segment(replacement) + segment(new) + links


def bits(low, high):
    return st.text("01", min_size=low, max_size=high)


written_rules = st.builds(written, bits(0, 3), bits(0, 4), bits(0, 4), bits(6, 6))
genotypes = st.lists(written_rules | bits(1, 70), min_size=1, max_size=12).map("".join)


@settings(max_examples=150)
@given(genotypes, st.integers(0, 8), st.integers(3, 64), st.booleans())
@example(written("", "01", "1", "110000"), 8, 64, True)
@example(written("01", "0" * 62, "1" * 33) + written("0" * 62, "1" * 32, ""), 2, 20, True)
@example(
    "".join(written(f"{n:06b}", f"{n + 1:06b}", "") for n in range(60))
    + written("01", "0" * 6, ""),
    70,
    20,
    True,
)
def test_decoding_and_development_are_the_literal_ones(genotype, steps, max_nodes, overlap_filter):
    constants = {"max_nodes": max_nodes, "overlap_filter": overlap_filter}
    brain = Brain(genotype, geb.Parameters(**constants))
    assert geb.decode(genotype, **constants) == tuple(
        geb.Rule(r.offset, *r[2:]) for r in brain.rules
    )
    for _ in range(steps):
        brain.develop()
    assert_same_network(geb.develop(genotype, steps, **constants), brain)


UNUSUAL = {
    "sensing_gain": 3000,
    "noise": 900,
    "slope": 700,
    "veto_threshold": 300,
    "action_threshold": 350,
    "idle_noise": 420,
    "max_turn": 200,
    "max_speed": 150,
    "cut_offset": 40,
    "mutations": 3,
    "max_nodes": 33,
    "development_steps": 4,
    "overlap_filter": False,
    "action_characters": ("0", "100", "101", "11011", "111"),
}


@pytest.mark.parametrize(
    ("start", "options"),
    [
        (["0"] * 49, {"size": 7}),
        (EVOLVED * 3, {"size": 7}),
        (EVOLVED * 3, {"size": 8, "reading": "channon"}),
        (EVOLVED[4:], {"size": 4, "protected_population": 5}),
        (EVOLVED * 3, {"size": 7, "protected_population": 20} | UNUSUAL),
    ],
    ids=["founders", "evolved", "channon", "small", "unusual"],
)
def test_a_run_is_the_literal_one(start, options):
    evolution = {"breeding": True, "lethal": True, "crossover": True, "mutations": 1}
    world = geb.World.arena(start, seed=3, **evolution | options)
    literal = LiteralWorld(world)
    for _ in range(30):
        literal.step()
    world.run(30)
    assert literal.next_id > len(start) + 10
    assert world.agents().index.tolist() == sorted(creature.id for creature in literal.living())
    for creature in literal.living():
        agent = world.agent(creature.id)
        assert (agent.genotype, agent.parents) == (creature.genotype, creature.parents)
        assert agent.position == (creature.x / 64, creature.y / 64)
        assert (agent.heading, list(agent.actions.values())) == (creature.heading, creature.actions)
        assert agent.outputs.tolist() == [node.output for node in creature.brain.nodes]
        assert_same_network(agent.network, creature.brain)


def test_a_character_too_long_to_store_is_counted():
    world = geb.World.arena([written("01", "0" * 63, ""), written("01", "0" * 62, "")])
    assert world.run(100)["truncated"].item() == 1
