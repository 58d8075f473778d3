from hardwon._system.file_history import FileHistory as FileHistory
from hardwon._system.objects import read_blobs as read_blobs, read_objects as read_objects
from hardwon._system.questions import (
    LogEntry as LogEntry,
    changed_files as changed_files,
    has_path as has_path,
    head as head,
    is_shallow as is_shallow,
    list_files as list_files,
    log as log,
    merge_base as merge_base,
    resolve as resolve,
    shallow_boundary as shallow_boundary,
    untracked as untracked,
)
