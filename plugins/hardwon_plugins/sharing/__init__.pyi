from hardwon_plugins.sharing.api import Sharing as Sharing
from hardwon_plugins.sharing.checkup import diagnose_sharing as diagnose_sharing
from hardwon_plugins.sharing.providers.extensions import Extensions as Extensions
from hardwon_plugins.sharing.providers.snapshot_search import Snapshots as Snapshots
