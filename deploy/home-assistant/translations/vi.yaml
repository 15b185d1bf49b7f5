configuration:
  reset_password:
    name: Đặt lại mật khẩu
    description: Bật mục này rồi khởi động lại. Thẻ Nhật ký sẽ hiện mã thiết lập mới. Các loa và dịch vụ của bạn vẫn được giữ nguyên. Xong việc, hãy tắt mục này và khởi động lại lần nữa.
network:
  8787/tcp: Bảng điều khiển
