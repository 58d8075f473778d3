from hardwon_plugins.sessions.notes import Notes as Notes
from hardwon_plugins.sessions.pins import Pins as Pins, with_pins as with_pins
from hardwon_plugins.sessions.session import Session as Session
