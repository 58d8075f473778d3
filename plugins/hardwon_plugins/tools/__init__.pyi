from hardwon_plugins.tools.dispatch import Tools as Tools
