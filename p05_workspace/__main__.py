from p05_workspace.workspace import main

main()
