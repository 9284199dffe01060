import psutil

from tests.support.server import wait_for


def has_ended(*processes):
    return wait_for(lambda: not any(map(is_alive, processes)))


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def python_children(server):
    """The web processes and the job worker, oldest first."""
    supervisor = psutil.Process(server.process.pid)
    children = [child for child in supervisor.children() if is_alive(child) and child.name() == supervisor.name()]
    return sorted(children, key=psutil.Process.create_time)
