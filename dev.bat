@echo off
rem Runs Gradle tasks on Windows, such as `dev run` or `dev check`, as the script `dev` does elsewhere.
setlocal
set "ND4RS_CALLER_DIR=%CD%"
cd /d "%~dp0"

set "missing="
set "javac=javac"
if defined JAVA_HOME set "javac=%JAVA_HOME%\bin\javac"
"%javac%" --release 17 -version >nul 2>&1 || call :lacks "a JDK, version 17 or newer, on PATH or in JAVA_HOME" "winget install EclipseAdoptium.Temurin.17.JDK"
cargo --version >nul 2>&1 || call :lacks "Rust" "winget install Rustlang.Rustup"
if not exist "%ProgramFiles(x86)%\Microsoft Visual Studio\Installer\vswhere.exe" gcc --version >nul 2>&1 || call :lacks "a linker" "winget install Microsoft.VisualStudio.2022.BuildTools --custom --add=Microsoft.VisualStudio.Workload.VCTools;includeRecommended"
if defined missing exit /b 1

rem `dev run --data DIR` hands everything after the task to the program.
set "task=%~1"
if "%task%"=="run" goto program
if "%task%"=="bench" goto program
if "%task%"=="search" goto program
call "%~dp0gradlew.bat" %*
exit /b %ERRORLEVEL%

:program
set "words="
:next
shift /1
if "%~1"=="" goto start
set "words=%words% '%~1'"
goto next
:start
if defined words set words="--args=%words%"
call "%~dp0gradlew.bat" --parallel --quiet --console=plain %task% %words%
exit /b %ERRORLEVEL%

:lacks
echo Building nd4j-rust needs %~1. Install it with: %~2 1>&2
set "missing=yes"
exit /b 0
