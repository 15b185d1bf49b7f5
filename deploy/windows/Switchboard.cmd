@echo off
rem Runs the switchboard command. With no arguments, as on a double-click, it starts the gateway and opens its page.
setlocal
if not exist "%~dp0node\node.exe" goto zipped
rem The log is UTF-8.
chcp 65001 >nul
set "PATH=%~dp0node;%PATH%"
set SWITCHBOARD_PACKAGE=windows
if [%1]==[] goto clicked
if [%2]==[--open] goto shortcut
"%~dp0node\node.exe" "%~dp0app\bin\switchboard.js" %*
exit /b %errorlevel%

:clicked
set DEFAULT_ARGUMENTS=start --open

:shortcut
title Switchboard
"%~dp0node\node.exe" "%~dp0app\bin\switchboard.js" %DEFAULT_ARGUMENTS% %*
if not errorlevel 1 exit /b 0
goto failed

:zipped
echo Switchboard cannot run inside its zip file: right-click the zip file, choose "Extract All", and open Switchboard.cmd in the new folder.

:failed
rem The window would close before its last sentence is read.
pause
exit /b 1
