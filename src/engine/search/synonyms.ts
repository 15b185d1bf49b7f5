/**
 * Everyday words that mean much the same, in English, Chinese and Vietnamese, separated by `|`. They let a request find a
 * tool that is described in other words or in another language. Chinese and Vietnamese are matched in pairs, so no word
 * has more than two characters or syllables.
 */
export const SYNONYMS = `
  get fetch retrieve obtain 获取 lấy | search find query lookup 搜索 查询 查找 搜 tìm tìm_kiếm tra_cứu
  list 列出 列表 liệt_kê danh_sách | create make generate build new 创建 生成 新建 tạo | add insert append 添加 插入 thêm
  delete remove erase 删除 移除 xóa | update edit modify change 更新 修改 编辑 cập_nhật sửa thay_đổi
  save write store export 保存 写入 导出 lưu | read load 读取 加载 đọc | open launch 打开 mở | close 关闭 đóng
  turn switch 打开 关闭 关掉 bật tắt | start begin 开始 启动 bắt_đầu khởi_động | stop pause 停止 暂停 dừng ngừng
  set adjust 设置 调节 đặt chỉnh | send 发送 gửi | cancel 取消 hủy | copy 复制 sao_chép | move 移动 di_chuyển
  download 下载 tải_về tải_xuống | upload 上传 tải_lên | convert transform 转换 đổi | translate 翻译 dịch
  calculate compute math 计算 tính | analyze analysis 分析 phân_tích | summary summarize 总结 摘要 tóm_tắt
  compare 比较 对比 so_sánh | check verify validate 检查 验证 kiểm_tra | run execute 运行 执行 chạy
  recommend suggest 推荐 gợi_ý đề_xuất | random 随机 ngẫu_nhiên | detail information info 详情 信息 chi_tiết thông_tin
  status state 状态 trạng_thái | latest recent current 最新 当前 mới_nhất hiện_tại | history 历史 lịch_sử

  light lamp 灯 đèn | brightness dim 亮度 độ_sáng | color colour 颜色 màu | fan 风扇 quạt
  climate thermostat 空调 暖气 điều_hòa máy_lạnh | curtain blind cover 窗帘 rèm | door 门 cửa | lock 锁 khóa
  vacuum 扫地 hút_bụi | camera 摄像 相机 máy_ảnh | sensor 传感 cảm_biến | device 设备 thiết_bị | room area 房间 phòng
  scene 场景 ngữ_cảnh | temperature 温度 气温 nhiệt_độ | humidity 湿度 độ_ẩm | weather forecast 天气 预报 thời_tiết dự_báo
  rain 雨 mưa | air 空气 không_khí | music song 音乐 歌 nhạc bài_hát | play 播放 phát | volume 音量 âm_lượng
  audio sound 音频 声音 âm_thanh | video 视频 | movie film 电影 phim | radio 电台 đài | game 游戏 trò_chơi
  book novel 书 小说 cuốn_sách quyển_sách tiểu_thuyết | story 故事 truyện kể_chuyện
  joke 笑话 chuyện_cười truyện_cười | recipe dish cook 菜谱 食谱 菜 nấu món | food meal 食物 饭 餐 đồ_ăn thức_ăn bữa

  time clock 时间 几点 mấy_giờ thời_gian đồng_hồ | date day 日期 ngày | today 今天 hôm_nay | tomorrow 明天 ngày_mai
  timer 定时 计时 hẹn_giờ đếm_ngược | alarm 闹钟 báo_thức | remind reminder 提醒 nhắc
  calendar schedule 日历 日程 lịch_hẹn lịch_trình cuộc_họp | lunar 农历 âm_lịch lịch_âm
  task todo 任务 待办 công_việc nhiệm_vụ | note memo 笔记 备忘 ghi_chú | memory remember 记忆 记住 ghi_nhớ
  mail email 邮件 thư_điện hộp_thư | message 消息 短信 nhắn | contact 联系 danh_bạ liên_hệ | phone 电话 手机 điện_thoại
  user 用户 người_dùng | comment review 评论 bình_luận đánh_giá

  map 地图 bản_đồ | route direction navigation 路线 导航 chỉ_đường đường_đi
  location place address 位置 地点 地址 vị_trí địa_điểm địa_chỉ | nearby 附近 gần_đây gần_nhất
  distance 距离 khoảng_cách bao_xa | city 城市 thành_phố | traffic 路况 giao_thông kẹt_xe tắc_đường
  train railway 火车 列车 高铁 tàu | flight 航班 机票 chuyến_bay máy_bay | ticket 票 vé | station 车站 nhà_ga bến_xe
  hotel 酒店 khách_sạn | travel trip 旅行 旅游 du_lịch | shop shopping buy 购物 买 mua | order 订单 đơn_hàng
  product goods 商品 产品 sản_phẩm | price cost 价格 giá | parcel delivery 快递 包裹 giao_hàng bưu_kiện
  stock 股票 cổ_phiếu chứng_khoán | finance financial business 财经 金融 商业 tài_chính kinh_doanh
  currency 汇率 货币 tỷ_giá tỉ_giá ngoại_tệ | company 公司 công_ty

  news headline 新闻 资讯 tin_tức thời_sự bản_tin | trending hot popular rank 热门 热榜 热搜 热点 排行 thịnh_hành xu_hướng
  article 文章 bài_báo bài_viết | paper 论文 | technology tech 科技 技术 công_nghệ | sport 体育 thể_thao
  health medical 健康 医疗 sức_khỏe y_tế | web website webpage browser site url 网页 网站 浏览 trình_duyệt
  visit navigate browse 访问 truy_cập | click 点击 nhấp bấm | screenshot 截图 chụp_màn | file 文件 tệp tập_tin
  folder directory 目录 thư_mục | document doc 文档 tài_liệu | spreadsheet excel sheet table 表格 bảng_tính
  presentation slide ppt powerpoint 幻灯 trình_chiếu | image picture photo 图片 照片 ảnh
  chart graph plot diagram 图表 biểu_đồ | text content 文本 内容 văn_bản nội_dung | code 代码 mã_nguồn
  database 数据 dữ_liệu
`;
