"""Made-up secrets in the shapes that gitleaks and detect-secrets look for.

In a shape, `<a32>` stands for 32 random characters of an alphabet below. `~~` breaks up a prefix,
so that no scanner takes this file for a leak.
"""

import random
import re
import string

_ALPHABETS = {
    "a": string.ascii_letters + string.digits,
    "b": string.ascii_letters + string.digits + "+/",
    "d": string.digits,
    "h": "0123456789abcdef",
    "l": string.ascii_lowercase + string.digits,
    "s": string.ascii_lowercase,
    "u": string.ascii_uppercase + string.digits,
    "w": string.ascii_letters + string.digits + "_-",
}

GITLEAKS = [
    *("A3-<u6>-<u11>-<u5>-<u5>-<u5>", "ops_eyJ<b250>", "p8e-<l32>", "pat<a14>.<h64>", "LTAI<l20>"),
    *("AKCp<a69>", "cmVmd<a59>", "ABSK<b120>", "abc8Q~<w34>", "4b1d<a38>", "CLOJARS_<l60>"),
    *("v1.0-<h24>-<h146>", "dnkey-<l26>-<l52>", "duffel_test_<w43>", "dt0c01.<l24>.<l64>"),
    *("EZAK<a54>", "<d15>|<w30>", "EAAM<a120>", "FLWSECK_TEST-<h32>-X", "fo1_<w43>", "fm2_<b120>"),
    *("fio-u-<w64>", "glffct-<w20>", "glft-<w20>", "glsoat-<w20>", "eyJrIjoi<a80>", "ico-<a32>"),
    *("pat.<w22>.<a24>.<a20>", "HRKU-AA<w58>", "api_org_<s34>", "s-s4t2ud-<h64>", "ZXlK<a90>"),
    *("<a6>_<a29>_mmk", "NRII-<l32>", "API-<u26>", "sha256~<w43>", "pscale_oauth_<w40>"),
    *("pnu_<a36>", "rdme_<l70>", "tk-us-<w48>", "xkeysib-<h64>-<a16>", "sm_pat_<a16>", "SK<h32>"),
    *("shippo_live_<h40>", "sgp_<h40>", "EAAA<w60>", "sk_prod_<a24>", "tfp_<l59>", "AQVN<w36>"),
    *("ALGOLIA_API_KEY=<l32>", 'asanaClientSecret: "<l32>"', "datadog_access_token = <l40>"),
    *("curl --user='bob':'<a12>' localhost", "curl -H 'Authorization: Api-Token <a20>' localhost"),
    '<add key="ClearTextPassword" value="<a14>" />',
    "kind: Secret\nmetadata:\n  name: shop\ndata:\n  first: <b16>\n  second: <b24>\n",
]
DETECT_SECRETS = [
    *("AKC<a70>", "AP6<a24>", "A3TX<u16>", "AKIA<u16>", 'aws_pw = "<b40>"', "AccountKey=<b86>=="),
    *("https://bob:<a12>@example.com", 'cloudant_pw = "<h64>"', "cl_apikey: <s24>"),
    *("https://acct:<h64>@acct.cloudant.com", "M<w24>.<w6>.<w27>", "ghp_<a36>", "glrt-<w30>"),
    *("GR1348941<w24>", "glcbt-1f_<w24>", "glimt-<w25>", "glptt-<h40>", "glagent-<w50>"),
    *("gloas-<h64>", "ibm_cloud_iam_key = <w44>", "cos_secret_access_key: <h48>", "<l32>-us12"),
    *("eyJ<a20>.eyJ<a30>.<w43>", "//registry.example.com/:_authToken=<h8>-<h4>-<h4>-<h4>-<h12>"),
    *("sk-<a20>T3BlbkFJ<a20>", "pypi-AgEI<w90>", "SG.<w22>.<w43>", "xoxo-<d12>-<d12>-<l24>"),
    *("https://hooks.slack~~.com/services/T<u8>/B<u8>/<a24>", "sl_api_key = <l64>", "SK<l32>"),
    *("https://api.softlayer.com/soap/v3/<l64>", "sq0csp-<w43>", "rk_live_<a24>", "<d9>:<w35>"),
    "-----BEGIN DSA PRIV~~ATE KEY-----\n<b64>\n-----END DSA PRIV~~ATE KEY-----",
    "-----BEGIN PGP PRIV~~ATE KEY BLOCK-----\n\n<b64>\n-----END PGP PRIV~~ATE KEY BLOCK-----",
    "---- BEGIN SSH2 ENCRYPTED PRIV~~ATE KEY ----\n<b64>\n"
    "---- END SSH2 ENCRYPTED PRIV~~ATE KEY ----",
    "PuTTY-User-Key~~-File-2: ssh-rsa\nEncryption: none\nPrivate-Lines: 1\n<b64>\n",
    *(f'{name} = "<s11>"' for name in ("service_key", "db_key", "client_key", "priv_key")),
    *(f'{name} = "<s11>"' for name in ("dbpass", "database_pass", "keypass", "contraseña")),
    *('my_password := "<s11>"', 'my_password = @"<s11>"', 'char my_password[25] = "<s11>";'),
    *('std::string secret("<s11>");', 'secret.assign("<s11>",17);', 'my_password == "<s11>"'),
    *('"<s11>" != my_password', 'private_key "<s11>";', 'my_password => "<s11>"'),
]


def samples(shapes, each=5):
    """Yield a shape, a text in that shape, and the random part of it that must not survive."""
    for shape in shapes:
        draw = random.Random(shape)
        for _ in range(each):
            pieces = re.split(r"<(\w\d+)>", shape.replace("~~", ""))
            parts = ["".join(draw.choices(_ALPHABETS[x[0]], k=int(x[1:]))) for x in pieces[1::2]]
            pieces[1::2] = parts
            yield shape, "".join(pieces), max(parts, key=len)
