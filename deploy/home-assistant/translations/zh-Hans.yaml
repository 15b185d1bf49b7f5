configuration:
  reset_password:
    name: 重置密码
    description: 打开此开关并重新启动，“日志”标签页会显示新的设置码。音箱和服务都会保留。完成后请关闭此开关，并再次重新启动。
network:
  8787/tcp: 管理界面
