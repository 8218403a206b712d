from pathlib import Path

from aspire_envs.libero.benchmark import BddlTasks
from aspire_envs.robosuite.benchmark import RobosuiteBenchmark, Task


class Kitchen(BddlTasks):
    suite = "lab_kitchen"
    folder = Path(__file__).with_name("scenes")


class Table(RobosuiteBenchmark):
    suite = "lab_table"
    tasks = {"can": Task("PickPlaceCan", 1, "Put the can in its bin", things={"soda can": "Can_*"})}
