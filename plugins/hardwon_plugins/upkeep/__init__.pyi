from hardwon_plugins.upkeep.conflicts import find_conflicts as find_conflicts
from hardwon_plugins.upkeep.named_twins import open_twins as open_twins
from hardwon_plugins.upkeep.page.overview import (
    change_overview as change_overview,
    overview as overview,
)
from hardwon_plugins.upkeep.reports import (
    open_reports as open_reports,
    report_wrong as report_wrong,
)
from hardwon_plugins.upkeep.similar import similar_lessons as similar_lessons
from hardwon_plugins.upkeep.verify import confirm as confirm, verify_records as verify_records
