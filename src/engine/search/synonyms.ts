/**
 * Everyday words that mean much the same, in English and Chinese, separated by `|`. They let a request find a tool that is
 * described in other words or in the other language. Chinese is matched in pairs, so no word has more than two characters.
 */
export const SYNONYMS = `
  get fetch retrieve obtain 获取 | search find query lookup 搜索 查询 查找 搜 | list 列出 列表
  create make generate build new 创建 生成 新建 | add insert append 添加 插入 | delete remove erase 删除 移除
  update edit modify change 更新 修改 编辑 | save write store export 保存 写入 导出 | read load 读取 加载
  open launch 打开 | close 关闭 | turn switch 打开 关闭 关掉 | start begin 开始 启动 | stop pause 停止 暂停
  set adjust 设置 调节 | send 发送 | cancel 取消 | copy 复制 | move 移动 | download 下载 | upload 上传
  convert transform 转换 | translate 翻译 | calculate compute math 计算 | analyze analysis 分析 | summary summarize 总结 摘要
  compare 比较 对比 | check verify validate 检查 验证 | run execute 运行 执行 | recommend suggest 推荐 | random 随机
  detail information info 详情 信息 | status state 状态 | latest recent current 最新 当前 | history 历史

  light lamp 灯 | brightness dim 亮度 | color colour 颜色 | fan 风扇 | climate thermostat 空调 暖气 | curtain blind cover 窗帘
  door 门 | lock 锁 | vacuum 扫地 | camera 摄像 相机 | sensor 传感 | device 设备 | room area 房间 | scene 场景
  temperature 温度 气温 | humidity 湿度 | weather forecast 天气 预报 | rain 雨 | air 空气
  music song 音乐 歌 | play 播放 | volume 音量 | audio sound 音频 声音 | video 视频 | movie film 电影 | radio 电台
  game 游戏 | book novel 书 小说 | story 故事 | joke 笑话 | recipe dish cook 菜谱 食谱 菜 | food meal 食物 饭 餐

  time clock 时间 几点 | date day 日期 | today 今天 | tomorrow 明天 | timer 定时 计时 | alarm 闹钟 | remind reminder 提醒
  calendar schedule 日历 日程 | lunar 农历 | task todo 任务 待办 | note memo 笔记 备忘 | memory remember 记忆 记住
  mail email 邮件 | message 消息 短信 | contact 联系 | phone 电话 手机 | user 用户 | comment review 评论

  map 地图 | route direction navigation 路线 导航 | location place address 位置 地点 地址 | nearby 附近 | distance 距离
  city 城市 | traffic 路况 | train railway 火车 列车 高铁 | flight 航班 机票 | ticket 票 | station 车站 | hotel 酒店 | travel trip 旅行 旅游
  shop shopping buy 购物 买 | order 订单 | product goods 商品 产品 | price cost 价格 | parcel delivery 快递 包裹
  stock 股票 | finance financial business 财经 金融 商业 | currency 汇率 货币 | company 公司

  news headline 新闻 资讯 | trending hot popular rank 热门 热榜 热搜 热点 排行 | article 文章 | paper 论文
  technology tech 科技 技术 | sport 体育 | health medical 健康 医疗
  web website webpage browser site url 网页 网站 浏览 | visit navigate browse 访问 | click 点击 | screenshot 截图
  file 文件 | folder directory 目录 | document doc 文档 | spreadsheet excel sheet table 表格 | presentation slide ppt powerpoint 幻灯
  image picture photo 图片 照片 | chart graph plot diagram 图表 | text content 文本 内容 | code 代码 | database 数据
`;
