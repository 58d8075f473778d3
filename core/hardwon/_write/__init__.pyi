from hardwon._write.edits import field_name as field_name
from hardwon._write.journal import undo as undo, undoable as undoable
from hardwon._write.operations import (
    check_tier as check_tier,
    edit as edit,
    forget as forget,
    new_record as new_record,
    save_once as save_once,
    step as step,
    step_all as step_all,
)
