from p02_quickstart.quickstart import main

main()
