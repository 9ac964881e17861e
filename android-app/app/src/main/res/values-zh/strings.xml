<?xml version="1.0" encoding="utf-8"?>
<resources>
    <string name="app_name">Cutlens</string>
    <string name="language">zh</string>
    <string name="back">返回</string>
    <string name="done">完成</string>
    <string name="take_photo">拍照</string>
    <string name="pick_photo">相册</string>
    <string name="history">记录</string>
    <string name="record">记录详情</string>
    <string name="models">模型</string>
    <string name="how_to">让货品占满画面中央，光线均匀，然后拍照。</string>
    <string name="working">正在处理…</string>
    <string name="photo_description">被检查的照片</string>
    <string name="practice">练习模型，不可用于真实货品。</string>
    <string name="practice_short">练习模型</string>
    <string name="no_answer">无结论</string>
    <string name="outcome_recognised">已识别</string>
    <string name="outcome_unsure">无法确定</string>
    <string name="outcome_unfamiliar">不认识此物</string>
    <string name="outcome_retake">请重拍</string>
    <string name="confidence">置信度 %1$s\n其他可能：%2$s</string>
    <string name="advice_unsure">请换个角度再拍一张，或人工查验。</string>
    <string name="advice_unfamiliar">这与模型学过的照片不同。请靠近再拍，或检查是否选对了模型。</string>
    <string name="advice_retake">照片不够清楚，请重拍。</string>
    <string name="advice_too_dark">照片太暗。请到光线好的地方重拍。</string>
    <string name="advice_washed_out">照片过亮发白。请避开反光、关闭闪光灯后重拍。</string>
    <string name="advice_blurred">照片模糊。请擦净镜头，拿稳后重拍。</string>
    <string name="entry_facts">%1$s · %2$s · 模型 %3$s</string>
    <string name="kind_and_time">%1$s · 用时 %2$d 毫秒</string>
    <string name="take_for_sample">同一样品：\n再拍一张</string>
    <string name="pick_for_sample">同一样品：\n再选一张</string>
    <string name="sample_of">同一样品，共 %1$d 张：%2$s</string>
    <string name="advice_disagree">各张照片的结果不一致，样品可能混杂，请人工核查。</string>
    <string name="show_heat">显示模型关注的位置</string>
    <string name="sold_as">标称为</string>
    <string name="sold_as_value">标称为：%1$s</string>
    <string name="choose">请选择…</string>
    <string name="not_stated">未标称</string>
    <string name="match">相符</string>
    <string name="mismatch">不相符</string>
    <string name="cannot_tell">无法核对</string>
    <string name="note">摊位或备注</string>
    <string name="history_empty">还没有记录。</string>
    <string name="share_csv">分享为表格</string>
    <string name="share_photo">分享照片</string>
    <string name="delete">删除</string>
    <string name="delete_question">要永久删除这条记录及其照片吗？</string>
    <string name="import_model">导入模型</string>
    <string name="confirm_import">导入并使用</string>
    <string name="import_question">要把这个文件导入为模型吗？它将决定识别结果，请只导入可信来源的模型。</string>
    <string name="checking_model">正在检查模型…</string>
    <string name="import_done">“%1$s”已通过检查，现已启用。</string>
    <string name="import_failed">未能导入，原有模型未改变。\n\n%1$s</string>
    <string name="built_in">内置</string>
    <string name="imported">已导入</string>
    <string name="remove">移除</string>
    <string name="remove_question">要移除这个模型吗？已有记录会保留。</string>
    <string name="no_app_for_this">手机上没有可完成此操作的应用。</string>
    <string name="benchmark_running">正在测速，请勿离开此界面。</string>
    <string name="problem_bundle_damaged">文件已损坏，或不是 Cutlens 模型。请重新获取。</string>
    <string name="problem_bundle_too_new">该模型需要更新版本的应用，请先升级应用。</string>
    <string name="problem_bundle_too_large">文件过大，不是可用的 Cutlens 模型。</string>
    <string name="problem_probe_failed">模型在这部手机上未通过自检。请索取最新的模型文件。</string>
    <string name="problem_model_failed">模型运行失败。照片已保留，再次打开应用时会重新识别。</string>
    <string name="problem_no_runtime">此安装包缺少适用于这部手机的模型运行库，无法识别。请获取完整的安装包。</string>
    <string name="problem_no_model">还没有模型。请在“模型”中导入 .cutlens 文件。</string>
    <string name="problem_photo_unreadable">照片为空、已损坏，或格式不受支持。请重拍或另选一张。</string>
    <string name="problem_photo_too_large">照片过大，上限为 2.5 亿像素。</string>
    <string name="problem_file_access">无法读取或保存文件。请检查手机存储空间。</string>

    <string-array name="csv_header">
        <item>时间</item>
        <item>时区</item>
        <item>任务</item>
        <item>结论</item>
        <item>识别结果</item>
        <item>置信度</item>
        <item>标称为</item>
        <item>核对</item>
        <item>摊位或备注</item>
        <item>练习</item>
        <item>模型校验值</item>
        <item>照片</item>
        <item>样品</item>
        <item>样品结论</item>
    </string-array>
</resources>
