"""Invented messages, with a slot for each place where a name can stand."""

from collections import defaultdict
from string import Formatter

LIST = """\
id,name,type,birth_date,identifiers,risk
1,Oktyabrin Tsarukhanyan,person,1959-02-23,passport:KP5507312,100
2,Kyzylbash Petrochemical Combine,organisation,,iban:DE89370400440532013000,90
3,Zarvandi Commerce Bank,organisation,,bic:ZARVAEAD,80
4,"ALI, Muhammad",person,,,100
5,Ibex Shipping Inc,organisation,,,100
6,Vorqaz,organisation,,,100
9,Forest,vessel,,,100
10,Maria,vessel,,,100
"""
NAME, ENTRY = "OKTYABRIN TSARUKHANYAN", "own:1"


def mt(kind, text, header=""):
    """The message, with `{` and `}` doubled but for its slots."""
    return f"{{{{1:F01DEMOGB2LAXXX0000000000}}}}{{{{2:I{kind}INVNDEFFXXXXN}}}}{header}{{{{4:\n{text}\n-}}}}"


def iso(root, transactions, header=""):
    group = f"<GrpHdr><MsgId>REF-1</MsgId>{header}</GrpHdr>"
    return f'<?xml version="1.0"?>\n<Document xmlns="urn:x"><{root}>{group}{transactions}</{root}></Document>'


def _banks(*numbers, slot=""):
    return "".join(f":{number}D:{{b{number}{slot}}}\n1 BANK ROW\nLEEDS\n" for number in numbers)


def _parties(*tags, slot=""):
    def party(tag):
        name = f"<Nm>{{{tag}{slot}}}</Nm>"
        return f"<{tag}><FinInstnId>{name}</FinInstnId></{tag}>" if "Agt" in tag else f"<{tag}>{name}</{tag}>"

    return "".join(map(party, tags))


_CUSTOMERS = ":50K:/123456\n{payer}\n{payer_address}\n", ":59:/987654\n{payee}\n2 MILL LANE\n:70:{purpose}\n"
_PURPOSE = "<RmtInf><Ustrd>{purpose}</Ustrd></RmtInf>"
_CHAIN = ("UltmtDbtr", "Dbtr", "DbtrAgt", "IntrmyAgt1", "CdtrAgt", "Cdtr", "UltmtCdtr")
FORMS = {
    "MT103": mt(
        103,
        f":20:REF-1\n:23B:CRED\n:32A:260302EUR1250,5\n{_CUSTOMERS[0]}{_banks(*range(52, 58))}{_CUSTOMERS[1]}"
        ":71A:SHA\n:72:/ACC/{advice}\n:77B:{report}",
    ),
    "MT101": mt(
        101,
        ":20:REF-1\n:28D:1/1\n:50L:{instructing}\n:50F:/123456\n1/{payer}\n3/GB/LEEDS\n:30:260302\n"
        ":21:T1\n:32B:EUR1250,5\n:59:FIRST PAYEE\n:71A:SHA\n"
        f":21:T2\n:32B:USD7,\n{_banks(56, 57)}:59F:1/{{payee}}\n2/{{street}}\n:70:{{purpose}}\n:71A:SHA",
    ),
    "MT202": mt(
        202, f":20:REF-1\n:21:R\n:32A:260302EUR1250,5\n{_banks(52, 53, 54, 56, 57, 58)}:72:{{advice}}"
    ),
    "MT202 COV": mt(
        202,
        f":20:REF-1\n:21:R\n:32A:260302EUR1250,5\n{_banks(52, 58)}{_CUSTOMERS[0]}{_banks(52, 57, slot='u')}"
        f"{_CUSTOMERS[1]}:72:{{advice}}",
        "{{3:{{119:COV}}}}",
    ),
    "pacs.008": iso(
        "FIToFICstmrCdtTrf",
        '<CdtTrfTxInf><PmtId><EndToEndId>{reference}</EndToEndId></PmtId><IntrBkSttlmAmt Ccy="EUR">1250.5'
        f"</IntrBkSttlmAmt>{_parties(*_CHAIN)}<CdtrAcct><Nm>{{account}}</Nm></CdtrAcct>"
        f"<InstrForCdtrAgt><InstrInf>{{advice}}</InstrInf></InstrForCdtrAgt>{_PURPOSE}</CdtTrfTxInf>",
        _parties("InstgAgt"),
    ),
    "pacs.009": iso(
        "FICdtTrf",
        f'<CdtTrfTxInf><IntrBkSttlmAmt Ccy="EUR">1250.5</IntrBkSttlmAmt>{_parties("DbtrAgt", "Cdtr")}'
        f"<UndrlygCstmrCdtTrf>{_parties(*_CHAIN, slot='u')}{_PURPOSE}</UndrlygCstmrCdtTrf></CdtTrfTxInf>",
    ),
    "pacs.004": iso(
        "PmtRtr",
        '<TxInf><RtrdIntrBkSttlmAmt Ccy="EUR">1250.5</RtrdIntrBkSttlmAmt>'
        f"<RtrChain><Dbtr>{_parties('Pty')}</Dbtr></RtrChain>"
        f"<RtrRsnInf>{_parties('Orgtr')}<AddtlInf>{{advice}}</AddtlInf></RtrRsnInf>"
        f"<OrgnlTxRef>{_parties('Cdtr', 'CdtrAgt')}{_PURPOSE}</OrgnlTxRef></TxInf>",
    ),
    "pain.001": iso(
        "CstmrCdtTrfInitn",
        f'<PmtInf>{_parties("Dbtr", "DbtrAgt")}<CdtTrfTxInf><Amt><InstdAmt Ccy="EUR">1250.5</InstdAmt></Amt>'
        "<Cdtr><Nm>{Cdtr}</Nm><PstlAdr><AdrLine>{street}</AdrLine></PstlAdr></Cdtr>"
        f"<RmtInf><Strd>{_parties('Invcr')}<AddtlRmtInf>{{purpose}}</AddtlRmtInf></Strd></RmtInf>"
        "</CdtTrfTxInf></PmtInf>",
        _parties("InitgPty"),
    ),
}


def slots(kind):
    return [slot for _, slot, _, _ in Formatter().parse(FORMS[kind]) if slot]


def message(kind="MT103", **filled):
    return FORMS[kind].format_map(defaultdict(lambda: "WILLOWMERE JOINERY", filled))
