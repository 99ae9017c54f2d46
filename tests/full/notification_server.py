"""Stands in for the desktop on a session bus: prints `ready`, then the first notification as JSON."""

import json

from jeepney import HeaderFields, new_method_return
from jeepney.bus_messages import message_bus
from jeepney.io.blocking import open_dbus_connection

with open_dbus_connection() as bus:
    bus.send_and_get_reply(message_bus.RequestName("org.freedesktop.Notifications"))
    print("ready", flush=True)
    while True:
        call = bus.receive(timeout=120)
        member = call.header.fields.get(HeaderFields.member)
        if member == "GetServerInformation":
            bus.send(new_method_return(call, "ssss", ("test", "test", "1", "1.2")))
        elif member == "GetCapabilities":
            bus.send(new_method_return(call, "as", (["body", "body-markup"],)))
        elif member == "Notify":
            bus.send(new_method_return(call, "u", (1,)))
            app, _, _, title, body, *_ = call.body
            print(json.dumps([app, title, body]), flush=True)
            break
