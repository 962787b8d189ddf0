import pytest

from tests.faults.audit import AuditResult, audit_result

READY = ["ready", "ready", "", "N1", True]


@pytest.mark.parametrize(
    ("records", "sold", "result"),
    [
        ([READY], ["N1"], AuditResult.READY),
        ([READY], ["N1", "N2"], AuditResult.BOUGHT_TWICE),
        ([READY], ["N2"], AuditResult.LOST),
        ([READY], [], AuditResult.LOST),
        ([READY, READY], ["N1"], AuditResult.LOST),
        ([], [], AuditResult.LOST),
        ([["ready", "ready", "", "N1", False]], ["N1"], AuditResult.LOST),
        ([["pending", "pending", "in_doubt", "", False]], ["N1"], AuditResult.LOST),
        ([["needs_attention", "needs_attention", "refused", "", False]], ["N1"], AuditResult.LOST),
    ],
)
def test_the_audit_accepts_nothing_that_the_ledger_contradicts(records, sold, result):
    assert audit_result(records, sold) == result
