package proc

import (
	"fmt"
	"os/exec"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// exec.Cmd closes the handle of the main thread, so the process is resumed as a whole.
var ntResumeProcess = windows.NewLazySystemDLL("ntdll.dll").NewProc("NtResumeProcess")

// A group is a job object, which no descendant can leave and which dies with this process.
type group struct {
	job, root windows.Handle
}

// startGroup starts cmd suspended, so that it starts nothing before it is in the job.
func startGroup(cmd *exec.Cmd) (*group, error) {
	job, err := newJob()
	if err != nil {
		return nil, fmt.Errorf("creating a job object: %w", err)
	}
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.CreationFlags |= windows.CREATE_SUSPENDED | windows.CREATE_NEW_PROCESS_GROUP
	g := &group{job: job}
	if err := cmd.Start(); err != nil {
		g.close()
		return nil, err
	}
	if err := g.adopt(cmd.Process.Pid); err != nil {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		g.close()
		return nil, fmt.Errorf("putting %s in a job object: %w", cmd.Path, err)
	}
	return g, nil
}

func newJob() (windows.Handle, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return 0, err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	err = setLimits(job, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		_ = windows.CloseHandle(job)
	}
	return job, err
}

// setLimits keeps the memory at limits in place, which the wrapper that it calls does not.
//
//go:uintptrescapes
func setLimits(job windows.Handle, limits uintptr, size uint32) error {
	_, err := windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, limits, size)
	return err
}

func (g *group) adopt(pid int) (err error) {
	const access = windows.PROCESS_SET_QUOTA | windows.PROCESS_TERMINATE |
		windows.PROCESS_SUSPEND_RESUME | windows.SYNCHRONIZE
	if g.root, err = windows.OpenProcess(access, false, uint32(pid)); err != nil {
		return err
	}
	if err := windows.AssignProcessToJobObject(g.job, g.root); err != nil {
		return err
	}
	if status, _, _ := ntResumeProcess.Call(uintptr(g.root)); status != 0 {
		return windows.NTStatus(status)
	}
	return nil
}

func (g *group) awaitRoot() {
	_, _ = windows.WaitForSingleObject(g.root, windows.INFINITE)
}

// kill waits for the members to be gone, since their open files cannot be deleted until then.
func (g *group) kill() {
	defer g.close()
	_ = windows.TerminateJobObject(g.job, 1) // Closing the job kills them too.
	for deadline := time.Now().Add(killPatience); g.active() && time.Now().Before(deadline); {
		time.Sleep(time.Millisecond)
	}
}

func (g *group) active() bool {
	var accounting struct { // JOBOBJECT_BASIC_ACCOUNTING_INFORMATION
		_      [4]int64
		_      [2]uint32
		active uint32
		_      uint32
	}
	err := queryAccounting(g.job, uintptr(unsafe.Pointer(&accounting)), uint32(unsafe.Sizeof(accounting)))
	return err == nil && accounting.active > 0
}

//go:uintptrescapes
func queryAccounting(job windows.Handle, accounting uintptr, size uint32) error {
	return windows.QueryInformationJobObject(job, windows.JobObjectBasicAccountingInformation, accounting, size, nil)
}

func (g *group) close() {
	_ = windows.CloseHandle(g.job)
	_ = windows.CloseHandle(g.root)
}
