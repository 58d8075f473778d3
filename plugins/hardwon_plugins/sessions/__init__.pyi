from hardwon_plugins.sessions.notes import Notes as Notes
from hardwon_plugins.sessions.pins import Pins as Pins, import_pins as import_pins
from hardwon_plugins.sessions.session import Session as Session
