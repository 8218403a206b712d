"""The robot server, and the client that joins it."""

import socket
import sys


def listen(section):
    """Opens a server's port."""
    try:
        return socket.create_server((section["host"], int(section["port"])), backlog=int(section["backlog"]))
    except OSError as error:
        sys.exit(f"The {section.name} cannot listen on port {section['port']}: {error.strerror}")


def greet(server, client):
    """Has the client reach the server."""
    host, port = client["server_host"], int(client["server_port"])
    try:
        with socket.create_connection((host, port), float(client["timeout_s"])):
            server.settimeout(float(client["timeout_s"]))
            server.accept()[0].close()
    except OSError as error:
        sys.exit(f"The teleoperation client cannot reach the robot server at {host}:{port}: {error}")
