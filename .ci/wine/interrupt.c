// Does to a program what only another Windows program can, and exits with that program's status.
//
//   interrupt.exe ctrl-c|ctrl-break|close-console|close-pipe TEXT COMMAND
//
// It starts COMMAND with its output on a pipe, and acts once TEXT has come through. What comes
// after that is passed on.
#include <string.h>
#include <windows.h>

enum { BROKEN = 99 };

int main(int argc, char **argv) {
    HANDLE reader, writer;
    if (argc != 4 || !CreatePipe(&reader, &writer, NULL, 0)) return BROKEN;
    SetHandleInformation(writer, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
    STARTUPINFOA streams = {
        .cb = sizeof streams,
        .dwFlags = STARTF_USESTDHANDLES,
        .hStdInput = GetStdHandle(STD_INPUT_HANDLE),
        .hStdOutput = writer,
        .hStdError = GetStdHandle(STD_ERROR_HANDLE),
    };
    PROCESS_INFORMATION child;
    if (!CreateProcessA(NULL, argv[3], NULL, NULL, TRUE, 0, NULL, NULL, &streams, &child)) return BROKEN;
    CloseHandle(writer);

    static char output[4096];
    for (DWORD size = 0, count; !strstr(output, argv[2]); size += count) {
        if (!ReadFile(reader, output + size, sizeof output - 1 - size, &count, NULL) || !count) return BROKEN;
    }

    if (!strcmp(argv[1], "close-pipe")) {
        CloseHandle(reader);
    } else {
        // Wine's console sends only Ctrl-C, so this delivers the event as Windows does: on a new thread.
        ULONG_PTR event = !strcmp(argv[1], "ctrl-c")       ? CTRL_C_EVENT
                          : !strcmp(argv[1], "ctrl-break") ? CTRL_BREAK_EVENT
                                                           : CTRL_CLOSE_EVENT;
        void *deliver = GetProcAddress(GetModuleHandleA("kernelbase"), "CtrlRoutine");
        if (!CreateRemoteThread(child.hProcess, NULL, 0, deliver, (void *)event, 0, NULL)) return BROKEN;
        for (DWORD count; ReadFile(reader, output, sizeof output, &count, NULL);) {
            WriteFile(GetStdHandle(STD_OUTPUT_HANDLE), output, count, &count, NULL);
        }
    }
    DWORD status;
    WaitForSingleObject(child.hProcess, INFINITE);
    return GetExitCodeProcess(child.hProcess, &status) ? (int)status : BROKEN;
}
