"""Network namespaces as machines on one switch, between any of which packets can vanish."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import product
from pathlib import Path

from devtools.cluster import until
from devtools.services import Machine

_SUBNET, _LINK = "10.77.0", "lan"
# No machine has this hardware address, so a packet sent to it gets no answer and no reset.
_NOWHERE = "02:00:00:00:00:01"
_INSIDE = "DRILL_HAS_ITS_OWN_NETWORK"


def enter_own_network() -> str | None:
    """Runs the drill again in a namespace of its own, or says why it cannot.

    So the host's network is not touched, and nothing is left of this one when the drill ends.
    """
    if _INSIDE in os.environ:
        return None
    if missing := [name for name in ("ip", "unshare", "nsenter") if not shutil.which(name)]:
        return f"{' and '.join(missing)} not found"
    links = "ip link add one type bridge && ip link add two type veth peer name three"
    trial = subprocess.run(["unshare", "--net", "sh", "-c", links], capture_output=True, text=True)
    if not trial.returncode:
        os.execvpe("unshare", ["unshare", "--net", *sys.orig_argv], os.environ | {_INSIDE: "1"})
    return trial.stderr.strip()


def _ip(machine: Machine, *commands: str) -> None:
    batch = [*machine.launcher, "ip", "-batch", "-"]
    subprocess.run(batch, input="\n".join(commands), text=True, check=True)


class Network(ExitStack):
    """`here` is the drill's own machine, which has the switch."""

    def __init__(self) -> None:
        super().__init__()
        self.here = Machine(f"{_SUBNET}.1")
        self.machines = [self.here]
        # A bridge would otherwise take another address whenever a machine is added.
        _ip(self.here, f"link add {_LINK} address 02:00:00:00:00:02 type bridge")
        self._connect(self.here)

    def add(self) -> Machine:
        # It holds the namespace until its input closes, which it does even if the drill is killed.
        holder = subprocess.Popen(["unshare", "--net", "cat"], stdin=subprocess.PIPE)
        namespace = Path(f"/proc/{self.enter_context(holder).pid}/ns/net")
        until(lambda: not namespace.samefile("/proc/self/ns/net"), "a network namespace")
        number = len(self.machines) + 1
        machine = Machine(f"{_SUBNET}.{number}", ("nsenter", f"--net={namespace}"))
        _ip(
            self.here,
            f"link add port{number} type veth peer name {_LINK} netns {holder.pid}",
            f"link set port{number} master {_LINK} up",
        )
        self._connect(machine)
        self.machines.append(machine)
        return machine

    def _connect(self, machine: Machine) -> None:
        address = f"address add {machine.host}/24 dev {_LINK}"
        _ip(machine, address, f"link set {_LINK} up", "link set lo up")

    def at(self, host: str) -> Machine:
        return next(machine for machine in self.machines if machine.host == host)

    @contextmanager
    def parted(self, some: Sequence[Machine], others: Sequence[Machine] = ()) -> Iterator[None]:
        """Drops every packet between the two groups, in silence. `others` defaults to the rest."""
        others = others or [machine for machine in self.machines if machine not in some]
        ways = [*product(some, others), *product(others, some)]
        for sender, receiver in ways:
            _ip(sender, f"neighbour replace {receiver.host} lladdr {_NOWHERE} dev {_LINK}")
        yield
        for sender, receiver in ways:
            _ip(sender, f"neighbour delete {receiver.host} dev {_LINK}")
