"""What the office's spreadsheet and page say, in English and Chinese."""

from cutlens.records.record import OTHER, Inspection
from cutlens_core.verdicts.verdict import Verdict

# The English is the key, with its underscores as spaces.
CHINESE = {
    **{"id": "编号", "time": "时间", "time_zone": "时区", "inspector": "检查员", "stall": "摊位"},
    **{"task": "任务", "outcome": "结论", "reason": "原因", "label": "识别结果", "note": "备注"},
    **{"confidence": "置信度", "sold_as": "标称为", "check": "核对", "correction": "实际是"},
    **{
        "sample": "样品",
        "sample_photos": "样品照片数",
        "sample_verdict": "样品结论",
        "pack": "记录包",
    },
    **{"practice": "练习模型", "phone": "手机", "model": "模型", "model_sha256": "模型校验值"},
    **{"photo_sha256": "照片校验值", "input_sha256": "输入校验值", "original_sha256": "原图校验值"},
    **{"field": "项目", "from": "改前", "to": "改后", "deleted_photo": "删除照片", "rerun": "复算"},
    **{"match": "相符", "mismatch": "不相符", "cannot_tell": "无法核对", "recognised": "已识别"},
    **{"unsure": "无法确定", "unfamiliar": "不认识此物", "retake": "请重拍", "changes": "修改记录"},
    **{
        "too_dark": "太暗",
        "washed_out": "过亮",
        "blurred": "模糊",
        "photos_disagree": "照片不一致",
    },
    **{"confirmed": "一致", "borderline": "处于阈值边缘", "differs": "不一致"},
    **{"no_input": "无输入图", "no_bundle": "未提供模型", "none_of_these": "都不是"},
    **{"records": "记录", "answered": "已作答", "mismatches": "不相符", "corrected": "已人工认定"},
    **{"overruled": "答案被推翻", "mismatches_overruled": "不相符被推翻"},
}


def both(key: str | None) -> str:
    chinese = CHINESE.get((key or "").replace(" ", "_"))
    return f"{key} {chinese}".replace("_", " ") if chinese else key or ""


def goods(record: Inspection, label: str | None) -> str:
    if label is None or label not in record.names:
        return both("none_of_these") if label == OTHER else label or ""
    return " ".join(dict.fromkeys((record.names[label].en, record.names[label].zh)))


def headline(record: Inspection, verdict: Verdict) -> str:
    reason = f" ({both(verdict.reason)})" if verdict.reason else ""
    return goods(record, verdict.label) if verdict.label else both(verdict.outcome) + reason
