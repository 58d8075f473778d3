"""Recognising files that hold secrets, by their names."""

import os
from pathlib import PurePath

_FOLDERS = {".git", ".ssh", ".gnupg", ".aws", ".azure", ".kube"}
_NAMES = {
    *(".envrc", ".netrc", "_netrc", ".npmrc", ".pypirc", ".pgpass", ".htpasswd", ".dockercfg"),
    *(".git-credentials", ".vault-token", "kubeconfig"),
}
_PREFIXES = (".env.", ".env-", ".env_", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519")
_SUFFIXES = (
    *(".env", ".pem", ".key", ".p8", ".p12", ".pfx", ".ppk", ".jks", ".keystore", ".kdbx"),
    *(".cert", ".crt", ".tfstate", ".tfvars"),
)
_TEMPLATES = (".example", ".sample", ".template", ".dist")
# Secret only as data files: credentials.json is, but credentials.py and secrets.md are not.
_STEMS = {"credentials", "secret", "secrets", "client_secret", "service-account", "service_account"}
_DATA_TYPES = {"", "json", "yml", "yaml", "toml", "ini", "cfg", "conf", "txt", "xml", "csv", "enc"}


def is_secret_file(path: str | os.PathLike[str]) -> bool:
    """Return whether a relative path names keys, passwords or git's internals, ignoring case."""
    *folders, name = ("", *(part.lower().rstrip(" .") for part in PurePath(path).parts))
    if _FOLDERS.intersection([*folders, name]):
        return True
    if name.endswith(_TEMPLATES):
        return False
    name = name.removesuffix("~").removesuffix(".bak").removesuffix(".backup")
    stem, *suffixes = name.lstrip(".").split(".")
    return (
        name in _NAMES
        or name.startswith(_PREFIXES)
        or name.endswith(_SUFFIXES)
        or (stem in _STEMS and "".join(suffixes[-1:]) in _DATA_TYPES)
        or (folders[-1:], name) == ([".docker"], "config.json")
    )
